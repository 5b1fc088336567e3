-module(main).
-export([main/1, abilities/0]).
-mode(compile). % for escript, whose interpreter cannot take `fun name/2`

json(null) -> "null";
json(Number) when is_integer(Number) -> json(integer_to_binary(Number));
json(Text) when is_binary(Text) -> [$", [spelled(Byte) || <<Byte>> <= Text], $"];
json(Items) when is_list(Items) -> [$[, lists:join($,, [json(Item) || Item <- Items]), $]];
json(Map) -> [${, lists:join($,, [[$", atom_to_binary(K), "\":", json(V)] || {K, V} <- maps:to_list(Map)]), $}].

spelled(Byte) when Byte =:= $"; Byte =:= $\\ -> [$\\, Byte];
spelled(Byte) when Byte < 32 -> io_lib:format("\\u~4.16.0b", [Byte]);
spelled(Byte) -> Byte.

failure(Outcome, Kind, Detail) ->
    #{outcome => Outcome, error => unicode:characters_to_binary(io_lib:format("~w: ~0P", [Kind, Detail, 20]))}.

attempt(Call) ->
    try Call() of
        abstain -> #{outcome => <<"abstain">>, error => <<"its API has no such operation">>};
        {error, Reason, Where} -> failure(<<"reject">>, Reason, Where);
        Parts -> Parts#{outcome => <<"ok">>}
    catch
        _:Reason when is_tuple(Reason) -> failure(<<"crash">>, element(1, Reason), Reason);
        Class:Reason -> failure(<<"crash">>, Reason, Class)
    end.

%% The JSON of a reading. The third argument is null, or a component and the value to give it.
read(Input, Base, null) -> json(attempt(fun() -> parse(Input, Base) end));
read(Input, _, {Component, Value}) ->
    case attempt(fun() -> build(Input, Component, Value) end) of
        #{href := Href} = Built ->
            [Open, Fields, Close] = read(Href, null, null),
            [Open, Fields, ",\"built\":", json(Built), Close];
        Failure -> json(Failure)
    end.

%% The protocol loop.
main(_) ->
    [Name, Version] = [unicode:characters_to_binary(One) || One <- init:get_plain_arguments()],
    Port = open_port({fd, 0, 1}, [binary, eof, {line, 65536}]),
    [Open | Rest] = json((abilities())#{name => Name, version => Version}),
    port_command(Port, [Open, "\"protocol\":1,", Rest, $\n]),
    serve(Port, <<>>).

serve(Port, Unfinished) ->
    receive
        {Port, {data, {noeol, More}}} -> serve(Port, <<Unfinished/binary, More/binary>>);
        {Port, {data, {eol, More}}} ->
            [Seq, Cases] = binary:split(<<Unfinished/binary, More/binary>>, <<",">>),
            port_command(Port, [Seq, ",\"readings\":[", lists:join($,, readings(members(Cases))), "]}\n"]),
            serve(Port, <<>>);
        {Port, eof} -> halt()
    end.

readings([{<<"input">>, Input}, {<<"base">>, Base} | Rest]) -> [read(Input, Base, null) | readings(Rest)];
readings([{<<"input">>, Input}, {<<"component">>, Component}, {<<"value">>, Value} | Rest]) ->
    [read(Input, null, {Component, Value}) | readings(Rest)];
readings([{<<"input">>, Input} | Rest]) -> [read(Input, null, null) | readings(Rest)];
readings([]) -> [].

%% Each key of a request whose value is a string, with that string, in order.
members(<<$", Json/binary>>) ->
    {Key, <<$:, Rest/binary>>} = unquote(Json, []),
    member(Key, Rest);
members(<<_, Json/binary>>) -> members(Json);
members(<<>>) -> [].

member(Key, <<$\s, Json/binary>>) -> member(Key, Json);
member(Key, <<$", Json/binary>>) ->
    {Text, Rest} = unquote(Json, []),
    [{Key, Text} | members(Rest)];
member(_, Json) -> members(Json).

unquote(<<$", Rest/binary>>, Read) -> {unicode:characters_to_binary(lists:reverse(Read)), Rest};
unquote(<<"\\u", Hex:4/binary, Rest/binary>>, Read) ->
    case binary_to_integer(Hex, 16) of
        Low when Low bsr 10 =:= 16#DC00 bsr 10 -> % always the second of a pair: a lone one is never sent
            <<Point/utf16>> = <<(hd(Read)):16, Low:16>>,
            unquote(Rest, [Point | tl(Read)]);
        Point -> unquote(Rest, [Point | Read])
    end;
unquote(<<$\\, Letter, Rest/binary>>, Read) ->
    unquote(Rest, [maps:get(Letter, #{$b => $\b, $f => $\f, $n => $\n, $r => $\r, $t => $\t}, Letter) | Read]);
unquote(<<Byte, Rest/binary>>, Read) -> unquote(Rest, [Byte | Read]).
