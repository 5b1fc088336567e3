// Serves a drafted guard over urlrift's protocol, for its proof.
package main

import (
	"encoding/json"
	"fmt"
	"os"
)

func main() {
	fmt.Println(`{"protocol":1,"name":"guard","version":"","shape":"rewriter","capabilities":["nul"]}`)
	for requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); ; {
		var request struct {
			Seq   int
			Cases []struct{ Input string }
		}
		if requests.Decode(&request) != nil {
			return
		}
		readings := []map[string]string{}
		for _, one := range request.Cases {
			if url, err := Check(one.Input); err != nil {
				readings = append(readings, map[string]string{"outcome": "reject", "error": "error: " + err.Error()})
			} else {
				readings = append(readings, map[string]string{"outcome": "ok", "href": url})
			}
		}
		replies.Encode(map[string]interface{}{"seq": request.Seq, "readings": readings})
	}
}
