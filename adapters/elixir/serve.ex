defmodule Reading do
  def json(nil), do: "null"
  def json(text) when is_binary(text), do: [?", for(<<byte <- text>>, do: spelled(byte)), ?"]
  def json(items) when is_list(items), do: [?[, Enum.map_intersperse(items, ?,, &json/1), ?]]
  def json(map) when is_map(map), do: [?{, fields(map), ?}]
  def json(other), do: json(to_string(other))

  def fields(map), do: Enum.map_intersperse(map, ?,, fn {name, value} -> [json(name), ?:, json(value)] end)

  defp spelled(byte) when byte in [?", ?\\], do: [?\\, byte]
  defp spelled(byte) when byte < 32, do: ["\\u00", Base.encode16(<<byte>>, case: :lower)]
  defp spelled(byte), do: byte

  defp attempt(call) do
    case call.() do
      nil -> %{outcome: "abstain", error: "its API has no such operation"}
      parts -> Map.put(parts, :outcome, "ok")
    end
  rescue
    error ->
      outcome = if Adapter.refusal?(error), do: "reject", else: "crash"
      %{outcome: outcome, error: "#{inspect(error.__struct__)}: #{Exception.message(error)}"}
  end

  # The third argument is nil, or a component and the value to give it.
  def read(input, base, nil), do: json(attempt(fn -> Adapter.parse(input, base) end))

  def read(input, _base, {component, value}) do
    case attempt(fn -> Adapter.build(input, component, value) end) do
      %{href: href} = built -> [?{, fields(attempt(fn -> Adapter.parse(href, nil) end)), ~s(,"built":), json(built), ?}]
      failure -> json(failure)
    end
  end
end

# The protocol loop.
defmodule Serve do
  @escapes %{?b => ?\b, ?f => ?\f, ?n => ?\n, ?r => ?\r, ?t => ?\t}

  def main([name, version]) do
    port = Port.open({:fd, 0, 1}, [:binary, :eof, line: 65536])
    hello = Map.merge(Adapter.abilities(), %{name: name, version: version})
    Port.command(port, [~s({"protocol":1,), Reading.fields(hello), "}\n"])
    serve(port, "")
  end

  defp serve(port, unfinished) do
    receive do
      {^port, {:data, {:noeol, more}}} ->
        serve(port, unfinished <> more)

      {^port, {:data, {:eol, more}}} ->
        [seq, cases] = :binary.split(unfinished <> more, ",")
        Port.command(port, [seq, ~s(,"readings":[), Enum.intersperse(readings(members(cases)), ?,), "]}\n"])
        serve(port, "")

      {^port, :eof} ->
        System.halt()
    end
  end

  defp readings([{"input", input}, {"base", base} | rest]), do: [Reading.read(input, base, nil) | readings(rest)]

  defp readings([{"input", input}, {"component", component}, {"value", value} | rest]),
    do: [Reading.read(input, nil, {component, value}) | readings(rest)]

  defp readings([{"input", input} | rest]), do: [Reading.read(input, nil, nil) | readings(rest)]
  defp readings([]), do: []

  # Each key of a request whose value is a string, with that string, in order.
  defp members(<<?", json::binary>>) do
    {key, ":" <> rest} = unquoted(json, [])
    member(key, rest)
  end

  defp members(<<_, json::binary>>), do: members(json)
  defp members(""), do: []

  defp member(key, " " <> json), do: member(key, json)

  defp member(key, <<?", json::binary>>) do
    {text, rest} = unquoted(json, [])
    [{key, text} | members(rest)]
  end

  defp member(_key, json), do: members(json)

  defp unquoted(<<?", rest::binary>>, read), do: {List.to_string(Enum.reverse(read)), rest}

  defp unquoted(<<"\\u", hex::binary-4, rest::binary>>, read) do
    case String.to_integer(hex, 16) do
      # Always the second of a pair: a lone one is never sent.
      low when low in 0xDC00..0xDFFF ->
        <<point::utf16>> = <<hd(read)::16, low::16>>
        unquoted(rest, [point | tl(read)])

      point ->
        unquoted(rest, [point | read])
    end
  end

  defp unquoted(<<?\\, letter, rest::binary>>, read), do: unquoted(rest, [Map.get(@escapes, letter, letter) | read])
  defp unquoted(<<byte, rest::binary>>, read), do: unquoted(rest, [byte | read])
end
