"""Reference parsers for RFC 3986 and the WHATWG URL Standard: pure, and usable alone."""
