package main

import "net/url"

// net/url.ParseRequestURI, which reads the target of an HTTP request and knows no fragment.
const abilities = `"capabilities":["nul"],"traits":["empty-is-absent","no-fragment"]`

func parse(input string, _ *string) (*url.URL, error) {
	return url.ParseRequestURI(input)
}
