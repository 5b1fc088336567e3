package main

import "encoding/json"
import "fmt"
import "net/url"
import "os"
import "regexp"
import "strings"

var ipv6 = regexp.MustCompile(`(?is)^[0-9a-f:.]*(::|(:[0-9a-f]{1,4}){6})[0-9a-f:.]*(%.*)?$`)

// quote keeps bytes that are not UTF-8, which encoding/json would replace.
func quote(text string) string {
	out := []byte{'"'}
	for _, c := range []byte(text) {
		if c < ' ' {
			out = append(out, fmt.Sprintf(`\u%04x`, c)...)
		} else if c == '"' || c == '\\' {
			out = append(out, '\\', c)
		} else {
			out = append(out, c)
		}
	}
	return string(append(out, '"'))
}

func field(name, text string) string {
	if text == "" && name != "path" && name != "href" {
		return `,"` + name + `":null`
	}
	return `,"` + name + `":` + quote(text)
}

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

// A setting is a component and the value to give it.
type setting struct{ Component, Value string }

func read(input string, base *string, build *setting) (reading string) {
	defer func() {
		if fault := recover(); fault != nil {
			reading = `{"outcome":"crash"` + field("error", fmt.Sprint("panic: ", fault)) + "}"
		}
	}()
	u, err := parse(input, base)
	if err != nil {
		return `{"outcome":"reject"` + field("error", fmt.Sprintf("%T: %v", err, err)) + "}"
	}
	if build == nil {
		return describe(u)
	}
	if u = set(u, build.Component, build.Value); u == nil {
		return `{"outcome":"abstain"` + field("error", "its API has no such operation") + "}"
	}
	return strings.TrimSuffix(read(u.String(), nil, nil), "}") + `,"built":` + describe(u) + "}"
}

func describe(u *url.URL) string {
	host := u.Hostname()
	if strings.Contains(host, ":") && ipv6.MatchString(host) {
		host = "[" + host + "]"
	}
	return `{"outcome":"ok"` + field("scheme", u.Scheme) + field("userinfo", u.User.String()) +
		field("host", host) + field("port", u.Port()) + field("path", u.Opaque+u.EscapedPath()) +
		field("query", u.RawQuery) + field("fragment", u.EscapedFragment()) +
		params(u.RawQuery) + field("href", u.String()) + "}"
}

// The protocol loop.
func main() {
	fmt.Println(`{"protocol":1,` + abilities + field("name", os.Args[1]) + field("version", os.Args[2]) + "}")
	for requests := json.NewDecoder(os.Stdin); ; {
		var request struct {
			Seq   int
			Cases []struct {
				Input string
				Base  *string
				Build *setting
			}
		}
		if requests.Decode(&request) != nil {
			return
		}
		var readings []string
		for _, one := range request.Cases {
			readings = append(readings, read(one.Input, one.Base, one.Build))
		}
		fmt.Printf("{\"seq\":%d,\"readings\":[%s]}\n", request.Seq, strings.Join(readings, ","))
	}
}
