// net/http's Client, whose transport dials through the hook.
package main

import "bufio"
import "context"
import "errors"
import "net"
import "net/http"
import "net/url"
import "os"
import "strconv"
import "strings"
import "sync"

const abilities = `"capabilities":["join","nul"]`

var (
	lines     []*url.URL // `Opaque` holds the request line
	locations []string
	listening sync.WaitGroup
	client    = http.Client{Transport: &http.Transport{
		DialContext: dialler("http"), DialTLSContext: dialler("https"), DisableKeepAlives: true,
	}}
)

func init() {
	if canary, err := net.Dial("tcp", "127.0.0.1:"+os.Getenv("URLRIFT_CANARY_PORT")); err == nil {
		canary.Close()
	}
}

// asDialled applies the rules of the net.Dialer that the hook replaces.
func asDialled(address string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return "", err
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if err != nil {
		return "", &net.AddrError{Err: "invalid port", Addr: port}
	}
	bare, _, _ := strings.Cut(host, "%")
	if host == "" {
		host = "127.0.0.1" // "the local system is assumed"
	} else if ip := net.ParseIP(bare); strings.Contains(bare, ":") && ip != nil && !ip.IsLinkLocalUnicast() {
		host = bare // a zone does no harm where none is needed
	}
	return net.JoinHostPort(host, strconv.Itoa(int(number))), nil
}

func dialler(scheme string) func(context.Context, string, string) (net.Conn, error) {
	return func(_ context.Context, _, address string) (net.Conn, error) {
		address, err := asDialled(address)
		if err != nil {
			return nil, err
		}
		seen, head := &url.URL{Scheme: scheme, Host: address}, "200 OK"
		if len(locations) > 0 {
			head, locations = "302 Found\r\nLocation: "+locations[0], nil
		}
		lines = append(lines, seen)
		near, far := net.Pipe()
		listening.Add(1)
		go func() {
			defer listening.Done()
			defer far.Close()
			request := bufio.NewReader(far)
			line, err := request.ReadString('\n')
			seen.Opaque = strings.TrimSuffix(line, "\r\n")
			for err == nil && line != "\r\n" {
				line, err = request.ReadString('\n')
			}
			far.Write([]byte("HTTP/1.1 " + head + "\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"))
		}()
		return near, nil
	}
}

func parse(input string, base *string) (*url.URL, error) {
	lines, locations = nil, nil
	if base != nil {
		input, locations = *base, []string{input}
	}
	earlier := len(locations)
	response, err := client.Get(input)
	if err == nil {
		response.Body.Close()
		err = errors.New("it does not follow the redirect")
	}
	listening.Wait()
	if len(lines) > earlier {
		return lines[len(lines)-1], nil
	}
	return nil, err
}

var describe = describeURL

func set(*url.URL, string, string) *url.URL { return nil }
