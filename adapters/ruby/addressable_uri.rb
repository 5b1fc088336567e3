# Addressable::URI, which each of its parsers gives.
require "addressable/uri"

REFUSAL = Addressable::URI::InvalidURIError
TRAITS = [].freeze

def components(uri)
  {
    scheme: uri.scheme, userinfo: uri.userinfo, host: uri.host, port: uri.port,
    path: uri.path, query: uri.query, fragment: uri.fragment,
    params: (uri.query_values(Array) || []).map { |name, value| [name, value] }, # a flag has no value
    href: uri.to_s
  }
end
