package main

import "github.com/valyala/fasthttp"
import "net/url"
import "strings"

// fasthttp's URI. It resolves as its client follows a redirect: Update, then String, then Parse.
const abilities = `"capabilities":["join","build","nul"],"traits":["empty-is-absent"]`

func parse(input string, base *string) (*fasthttp.URI, error) {
	u := &fasthttp.URI{}
	if base == nil {
		return u, u.Parse(nil, []byte(input))
	}
	if err := u.Parse(nil, []byte(*base)); err != nil {
		return nil, err
	}
	u.Update(input)
	return parse(u.String(), nil)
}

// Its Host is "host or host:port", and it checks a port by the same rule as net/url.
func hostAndPort(u *fasthttp.URI) (string, string) {
	port := (&url.URL{Host: string(u.Host())}).Port()
	return strings.TrimSuffix(string(u.Host()), ":"+port), port
}

// A record. It never writes the userinfo, so that is not set either.
func set(u *fasthttp.URI, component, value string) *fasthttp.URI {
	host, _ := hostAndPort(u)
	if host == "" || !fitsRecord(component, value) {
		return nil
	}
	switch component {
	case "scheme":
		u.SetScheme(value)
	case "host":
		u.SetHost(value + string(u.Host()[len(host):]))
	case "port":
		u.SetHost(host + ":" + value)
	case "path":
		u.SetPath((&url.URL{Path: value}).EscapedPath())
	case "query":
		var args fasthttp.Args
		args.Set("k", value)
		u.SetQueryStringBytes(args.QueryString())
	case "fragment":
		u.SetHash(url.PathEscape(value))
	default:
		return nil
	}
	return u
}

func describe(u *fasthttp.URI) string {
	href := u.String() // first, since it writes the query anew once that has been decoded
	host, port := hostAndPort(u)
	userinfo := string(u.Username())
	if len(u.Password()) > 0 {
		userinfo += ":" + string(u.Password())
	}
	var pairs []string
	u.QueryArgs().VisitAll(func(name, value []byte) {
		pairs = append(pairs, "["+quote(string(name))+","+quote(string(value))+"]")
	})
	return `{"outcome":"ok"` + field("scheme", string(u.Scheme())) + field("userinfo", userinfo) +
		field("host", host) + field("port", port) + field("path", string(u.PathOriginal())) +
		field("query", string(u.QueryString())) + field("fragment", string(u.Hash())) +
		`,"params":[` + strings.Join(pairs, ",") + "]" + field("href", href) + "}"
}
