package main

import "net/url"
import "regexp"
import "strings"

// net/url.Parse. EscapedFragment cannot tell an empty fragment from none.
const abilities = `"capabilities":["join","build","nul"],"traits":["empty-is-absent"]`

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

// A URL is a record that checks nothing, and these have no escapes: its caller must give valid text.
var syntax = map[string]*regexp.Regexp{
	"scheme": regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*$`),
	"host":   regexp.MustCompile(`^([\pL\d_.-]+|\[[0-9A-Fa-f:.]+\])$`),
	"port":   regexp.MustCompile(`^\d{1,5}$`),
}

// set gives nil where the package has no way to set that value.
func set(u *url.URL, component, value string) *url.URL {
	if valid, ok := syntax[component]; ok && !valid.MatchString(value) {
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
