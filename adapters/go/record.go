package main

import "regexp"

// A URL is a record that checks nothing, and these have no escapes: its caller must give valid text.
var syntax = map[string]*regexp.Regexp{
	"scheme": regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*$`),
	"host":   regexp.MustCompile(`^([\pL\d_.-]+|\[[0-9A-Fa-f:.]+\])$`),
	"port":   regexp.MustCompile(`^\d{1,5}$`),
}

func fitsRecord(component, value string) bool {
	valid, ok := syntax[component]
	return !ok || valid.MatchString(value)
}
