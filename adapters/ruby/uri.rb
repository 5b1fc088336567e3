# URI.parse, of the standard library.
require "uri"

PARSER = URI
