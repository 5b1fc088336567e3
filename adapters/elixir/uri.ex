# URI.parse, of the standard library, which refuses nothing.
defmodule Adapter do
  def abilities, do: %{capabilities: ~w(join build nul), traits: ~w(fills-port)}

  # URI.merge refuses a base that is not absolute.
  def refusal?(error), do: is_struct(error, ArgumentError) and error.message =~ "must merge"

  def parse(input, nil), do: components(URI.parse(input))
  def parse(input, base), do: components(URI.merge(base, input))

  defp components(uri) do
    params = for {key, value} <- URI.query_decoder(uri.query || ""), do: [key, value]
    parts = Map.take(uri, [:scheme, :userinfo, :port, :path, :query, :fragment])
    Map.merge(parts, %{host: uri.host && bracketed(uri.host), params: params, href: URI.to_string(uri)})
  end

  defp bracketed(host) do
    case :inet.parse_ipv6strict_address(:binary.bin_to_list(hd(:binary.split(host, "%")))) do
      {:ok, _} -> "[#{host}]"
      _ -> host
    end
  end

  # The struct is a record of URL text, so a plain value is escaped, and any other must be valid.
  def build(input, component, value) do
    uri = URI.parse(input)
    changed = if uri.host not in [nil, ""], do: set(uri, component, value)
    changed && components(changed)
  end

  # The struct holds the old scheme's default port, which would then be written out.
  defp set(uri, "scheme", value) do
    port = if uri.port != URI.default_port(uri.scheme || ""), do: uri.port
    if value =~ ~r/\A[A-Za-z][A-Za-z0-9+.-]*\z/, do: %{uri | scheme: value, port: port}
  end

  defp set(uri, "host", "[" <> rest = value) do
    address = String.trim_trailing(rest, "]")
    if value =~ ~r/\A\[[0-9A-Fa-f:.]+\]\z/ and bracketed(address) == value, do: %{uri | host: address}
  end

  defp set(uri, "host", value), do: if(value =~ ~r/\A[A-Za-z0-9_.-]+\z/, do: %{uri | host: value})
  defp set(uri, "port", value), do: if(value =~ ~r/\A[0-9]{1,5}\z/, do: %{uri | port: String.to_integer(value)})
  defp set(uri, "user", value), do: %{uri | userinfo: Enum.join([escaped(value) | tl(credentials(uri))], ":")}
  defp set(uri, "password", value), do: %{uri | userinfo: "#{hd(credentials(uri))}:#{escaped(value)}"}
  defp set(uri, "path", "/" <> _ = value), do: %{uri | path: escaped(value, [?/])}
  defp set(uri, "query", value), do: %{uri | query: URI.encode_query(k: value)}
  defp set(uri, "fragment", value), do: %{uri | fragment: escaped(value)}
  defp set(_uri, _component, _value), do: nil

  defp credentials(uri), do: :binary.split(uri.userinfo || "", ":")
  defp escaped(value, kept \\ []), do: URI.encode(value, &(URI.char_unreserved?(&1) or &1 in kept))
end
