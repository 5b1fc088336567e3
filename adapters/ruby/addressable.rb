# Addressable::URI.parse.

def parse(input)
  components(Addressable::URI.parse(input))
end

def join(base, input)
  components(Addressable::URI.join(base, input))
end

# Its setters take URL text. They check a scheme, a host and a port, and escape nothing.
def build(input, component, value)
  return if component == "segment"

  uri = Addressable::URI.parse(input)
  classes = Addressable::URI::CharacterClasses
  case component
  when "query" then uri.query_values = { "k" => value }
  when "path" then uri.path = Addressable::URI.encode_component(value, classes::PATH)
  when "user", "password", "fragment"
    uri.public_send("#{component}=", Addressable::URI.encode_component(value, classes::UNRESERVED))
  else uri.public_send("#{component}=", value)
  end
  components(uri)
end
