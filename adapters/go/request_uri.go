package main

import "net/url"
import "strings"

// net/url.ParseRequestURI, with which net/http reads a request's target. That has no fragment.
const abilities = `"capabilities":["nul"],"traits":["empty-is-absent","no-fragment","request-target"]`

type target struct {
	url.URL
	hasFragment bool
}

func parse(input string, _ *string) (*target, error) {
	u, err := url.ParseRequestURI(input)
	if err != nil {
		return nil, err
	}
	return &target{*u, strings.Contains(input, "#")}, nil
}

func set(*target, string, string) *target { return nil }

// It takes a fragment for more of the path or query, so those are then not compared.
func describe(t *target) string {
	if !t.hasFragment {
		return describeURL(&t.URL)
	}
	return `{"outcome":"ok"` + schemeAndAuthority(&t.URL) +
		`,"path":null,"query":null,"fragment":null,"lacks":["path","query"]}`
}
