package main

import "net/url"

// net/url.Parse. EscapedFragment cannot tell an empty fragment from none.
const abilities = `"capabilities":["join","nul"],"traits":["empty-is-absent"]`

func parse(input string, base *string) (*url.URL, error) {
	if base == nil {
		return url.Parse(input)
	}
	parent, err := url.Parse(*base)
	if err != nil {
		return nil, err
	}
	return parent.Parse(input)
}
