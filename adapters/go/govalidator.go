package main

import "errors"
import "fmt"
import "github.com/asaskevich/govalidator"

// govalidator.IsURL. It gives a verdict, and no URL.
const abilities = `"capabilities":["nul"],"shape":"validator"`

func parse(input string, _ *string) (fmt.Stringer, error) {
	if !govalidator.IsURL(input) {
		return nil, errors.New("IsURL gives false")
	}
	return nil, nil
}

func set(fmt.Stringer, string, string) fmt.Stringer { return nil }

func describe(fmt.Stringer) string {
	return `{"outcome":"ok","scheme":null,"userinfo":null,"host":null,"port":null,"path":null,"query":null,"fragment":null}`
}
