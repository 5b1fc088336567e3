# URI.parse, of the standard library.
require "uri"

REFUSAL = URI::Error
TRAITS = ["fills-port"].freeze

def parse(input, base)
  uri = base ? URI.join(base, input) : URI.parse(input)
  {
    scheme: uri.scheme, userinfo: uri.userinfo, host: uri.host, port: uri.port,
    path: uri.opaque || uri.path, query: uri.query, fragment: uri.fragment,
    params: URI.decode_www_form(uri.query || ""), href: uri.to_s
  }
end
