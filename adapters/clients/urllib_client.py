"""urllib.request, with its handlers for HTTP and redirects and no others."""

import http.client
import urllib.request
from collections.abc import Callable
from typing import Any

DISTRIBUTION = "python"


def client(dial: Callable[..., Any]) -> Callable[[str], object]:
    class Plain(http.client.HTTPConnection):
        scheme = "http"

        def connect(self) -> None:
            self.sock = dial(self.scheme, self.host, self.port)

    class Secure(Plain):
        scheme, default_port = "https", http.client.HTTPS_PORT

    class Handler(urllib.request.AbstractHTTPHandler):
        def http_open(self, request: Any) -> Any:
            return self.do_open(Plain, request)

        def https_open(self, request: Any) -> Any:
            return self.do_open(Secure, request)

        http_request = https_request = urllib.request.AbstractHTTPHandler.do_request_

    opener = urllib.request.OpenerDirector()
    opener.add_handler(Handler())
    opener.add_handler(urllib.request.UnknownHandler())
    opener.add_handler(urllib.request.HTTPRedirectHandler())
    opener.add_handler(urllib.request.HTTPErrorProcessor())
    opener.add_handler(urllib.request.HTTPDefaultErrorHandler())
    return opener.open
