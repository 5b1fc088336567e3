# URI::RFC2396_Parser, which is URI::DEFAULT_PARSER before Ruby 3.4.
require "uri"

PARSER = URI::RFC2396_Parser.new
