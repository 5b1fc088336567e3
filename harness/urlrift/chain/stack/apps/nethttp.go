// The built-in app on Go's own ServeMux. See builtin.py for the app, and commands.py for its
// arguments and streams.
package main

import (
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"runtime"
	"strings"
	"unicode/utf8"
)

// As JSON, with a surrogate escape for each byte that is not UTF-8.
func text(value string) string {
	var out strings.Builder
	for len(value) > 0 {
		character, size := utf8.DecodeRuneInString(value)
		if character == utf8.RuneError && size == 1 {
			fmt.Fprintf(&out, `\udc%02x`, value[0])
		} else if character < ' ' || character == '"' || character == '\\' {
			fmt.Fprintf(&out, `\u%04x`, character)
		} else {
			out.WriteRune(character)
		}
		value = value[size:]
	}
	return `"` + out.String() + `"`
}

func note(request *http.Request) {
	var params, single []string
	query, seen := request.URL.Query(), map[string]int{}
	// A Go map has no order, so the names are taken in the order of the query.
	for _, piece := range strings.Split(request.URL.RawQuery, "&") {
		one, _ := url.ParseQuery(piece)
		for name, values := range one {
			params = append(params, "["+text(name)+","+text(values[0])+"]")
			if seen[name]++; seen[name] == 1 {
				single = append(single, "["+text(name)+","+text(query.Get(name))+"]")
			}
		}
	}
	fmt.Printf(`{"path":%s,"params":[%s],"single":[%s]}`+"\n",
		text(request.URL.Path), strings.Join(params, ","), strings.Join(single, ","))
}

func protected(path string, isPrivate bool) http.HandlerFunc {
	return func(writer http.ResponseWriter, request *http.Request) {
		word, mayEnter := "guarded", !isPrivate
		for _, name := range strings.Split(os.Args[1], ",") {
			if isPrivate && request.Header.Get(name) != "" {
				word, mayEnter = "private", true
			}
		}
		if !mayEnter {
			http.Error(writer, "sign in", http.StatusUnauthorized)
			return
		}
		fmt.Printf(`{"handler":%s}`+"\n", text(path))
		fmt.Fprintln(writer, word, path)
	}
}

func main() {
	mux, known := http.NewServeMux(), map[string]bool{}
	for _, route := range os.Args[2:] {
		isExact, isPrivate, path := route[0] == '1', route[1] == '1', route[2:]
		for _, pattern := range []string{path, strings.TrimSuffix(path, "/") + "/"} {
			if !known[pattern] && (pattern == path || !isExact) {
				known[pattern] = true
				mux.Handle(pattern, protected(path, isPrivate))
			}
		}
	}
	mux.HandleFunc("/", func(writer http.ResponseWriter, request *http.Request) {
		fmt.Fprintf(writer, "public %q %q\n", request.URL.Path, request.URL.RawQuery)
	})
	listener, err := net.FileListener(os.Stdin)
	if err != nil {
		log.Fatal("Error: ", err)
	}
	fmt.Printf(`{"version":%s}`+"\n", text(strings.TrimPrefix(runtime.Version(), "go")))
	log.Fatal(http.Serve(listener, http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
		note(request)
		mux.ServeHTTP(writer, request)
	})))
}
