# URI::Generic, which each parser of the standard library gives.
REFUSAL = URI::Error
TRAITS = ["fills-port"].freeze

def components(uri)
  {
    scheme: uri.scheme, userinfo: uri.userinfo, host: uri.host, port: uri.port,
    path: uri.opaque || uri.path, query: uri.query, fragment: uri.fragment,
    params: URI.decode_www_form(uri.query || ""), href: uri.to_s
  }
end

def parse(input)
  components(PARSER.parse(input))
end

def join(base, input)
  components(PARSER.join(base, input))
end

# Its setters take URL text and check it, so a plain value is escaped first.
def build(input, component, value)
  return if component == "segment"

  uri = PARSER.parse(input)
  case component
  when "query" then uri.query = URI.encode_www_form(k: value)
  when "user", "password", "fragment"
    uri.public_send("#{component}=", URI.encode_www_form_component(value).gsub("+", "%20"))
  else uri.public_send("#{component}=", value)
  end
  components(uri)
end
