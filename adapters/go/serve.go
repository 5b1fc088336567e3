package main

import "encoding/json"
import "fmt"
import "os"
import "strings"

// An adapter defines `abilities`, and `parse`, `set` and `describe` for a URL type of its own choice.
// That type has a String method, and `set` gives nil to abstain.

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
