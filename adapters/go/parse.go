package main

import "net/url"
import "strings"

// net/url.Parse. EscapedFragment cannot tell an empty fragment from none.
const abilities = `"capabilities":["join","build","nul"],"traits":["empty-is-absent"]`

var describe = describeURL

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

// set gives nil where the package has no way to set that value.
func set(u *url.URL, component, value string) *url.URL {
	if !fitsRecord(component, value) {
		return nil
	}
	if u.Host == "" && component != "scheme" && component != "query" && component != "fragment" {
		return nil
	}
	host := strings.TrimSuffix(u.Host, ":"+u.Port())
	switch component {
	case "scheme":
		u.Scheme = value
	case "user":
		if password, ok := u.User.Password(); ok {
			u.User = url.UserPassword(value, password)
		} else {
			u.User = url.User(value)
		}
	case "password":
		u.User = url.UserPassword(u.User.Username(), value)
	case "host": // the field is documented as "host or host:port"
		u.Host = value + u.Host[len(host):]
	case "port":
		u.Host = host + ":" + value
	case "path":
		u.Path, u.RawPath = value, ""
	case "segment":
		// JoinPath came with Go 1.19. By design, it cleans away empty segments and dots.
		joiner, ok := interface{}(u).(interface{ JoinPath(...string) *url.URL })
		if !ok || value == "" || value == "." || value == ".." || strings.Contains(u.Path, "//") {
			return nil
		}
		return joiner.JoinPath(url.PathEscape(value))
	case "query":
		u.RawQuery = url.Values{"k": {value}}.Encode()
	case "fragment":
		u.Fragment, u.RawFragment = value, ""
	default:
		return nil
	}
	return u
}
