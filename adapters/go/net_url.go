package main

import "net/url"
import "regexp"
import "strings"

var ipv6 = regexp.MustCompile(`(?is)^[0-9a-f:.]*(::|(:[0-9a-f]{1,4}){6})[0-9a-f:.]*(%.*)?$`)

// params decodes pair by pair, as a map has no order. Like URL.Query, it drops malformed pairs.
func params(query string) string {
	var pairs []string
	for _, piece := range strings.Split(query, "&") {
		values, _ := url.ParseQuery(piece)
		for name := range values {
			pairs = append(pairs, "["+quote(name)+","+quote(values.Get(name))+"]")
		}
	}
	return `,"params":[` + strings.Join(pairs, ",") + "]"
}

func schemeAndAuthority(u *url.URL) string {
	host := u.Hostname()
	if strings.Contains(host, ":") && ipv6.MatchString(host) {
		host = "[" + host + "]"
	}
	return field("scheme", u.Scheme) + field("userinfo", u.User.String()) +
		field("host", host) + field("port", u.Port())
}

func describeURL(u *url.URL) string {
	return `{"outcome":"ok"` + schemeAndAuthority(u) + field("path", u.Opaque+u.EscapedPath()) +
		field("query", u.RawQuery) + field("fragment", u.EscapedFragment()) +
		params(u.RawQuery) + field("href", u.String()) + "}"
}
