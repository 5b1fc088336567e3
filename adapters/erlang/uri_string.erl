%% uri_string, of the standard library.
abilities() -> #{capabilities => [<<"join">>, <<"build">>, <<"nul">>]}.

parse(Input, null) -> components(uri_string:parse(Input));
parse(Input, Base) -> components(uri_string:resolve(Input, Base, [return_map])).

components({error, _, _} = Refusal) -> Refusal;
components(Uri) ->
    Absent = maps:from_keys([scheme, userinfo, host, port, path, query, fragment], null),
    Parts = maps:merge(Absent, maps:map(fun given/2, Uri)),
    Href = case uri_string:recompose(Uri) of
        {error, _, _} -> null;
        Text -> iolist_to_binary(Text)
    end,
    Parts#{href => Href, params => params(maps:get(query, Uri, <<>>))}.

given(port, undefined) -> <<>>; % a colon with no digits
given(host, Host) ->
    case inet:parse_ipv6strict_address(binary_to_list(Host)) of
        {ok, _} -> <<$[, Host/binary, $]>>;
        _ -> Host
    end;
given(_, Value) -> Value.

params(Query) ->
    case uri_string:dissect_query(Query) of
        {error, _, _} -> null;
        Pairs -> [[Key, case Value of true -> null; _ -> Value end] || {Key, Value} <- Pairs]
    end.

%% A map is a record of URL text, so a plain value is escaped, and any other must be valid.
build(Input, Component, Value) ->
    case uri_string:parse(Input) of
        #{host := <<_, _/binary>>} = Uri -> written(set(Uri, Component, Value));
        {error, _, _} = Refusal -> Refusal;
        _ -> abstain
    end.

written(abstain) -> abstain;
written(Uri) ->
    case uri_string:recompose(Uri) of
        {error, _, _} = Refusal -> Refusal;
        _ -> components(Uri)
    end.

set(Uri, <<"scheme">>, Value) -> if_valid(Value, "[A-Za-z][A-Za-z0-9+.-]*", fun() -> Uri#{scheme => Value} end);
set(Uri, <<"host">>, <<$[, Rest/binary>> = Value) ->
    Address = string:trim(Rest, trailing, "]"),
    case given(host, Address) of
        Value -> Uri#{host => Address};
        _ -> abstain
    end;
set(Uri, <<"host">>, Value) -> if_valid(Value, "[A-Za-z0-9_.-]+", fun() -> Uri#{host => Value} end);
set(Uri, <<"port">>, Value) -> if_valid(Value, "[0-9]{1,5}", fun() -> Uri#{port => binary_to_integer(Value)} end);
set(Uri, <<"user">>, Value) -> Uri#{userinfo => login([uri_string:quote(Value) | tl(credentials(Uri))])};
set(Uri, <<"password">>, Value) -> Uri#{userinfo => login([hd(credentials(Uri)), uri_string:quote(Value)])};
set(Uri, <<"path">>, <<$/, _/binary>> = Value) -> Uri#{path => uri_string:quote(Value, "/")};
set(Uri, <<"query">>, Value) -> Uri#{query => uri_string:compose_query([{<<"k">>, Value}])};
set(Uri, <<"fragment">>, Value) -> Uri#{fragment => uri_string:quote(Value)};
set(_, _, _) -> abstain.

credentials(Uri) -> binary:split(maps:get(userinfo, Uri, <<>>), <<":">>).

login(Credentials) -> iolist_to_binary(lists:join($:, Credentials)).

if_valid(Value, Pattern, Set) ->
    case re:run(Value, ["\\A", Pattern, "\\z"]) of
        nomatch -> abstain;
        _ -> Set()
    end.
