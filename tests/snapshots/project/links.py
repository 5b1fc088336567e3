"""A small project with flaws. It uses no URL library, so no release can change what it does."""

import re

_URL = re.compile(
    r"(?P<scheme>[a-z]+)://(?:(?P<userinfo>[^/?#]*)@)?(?P<host>[^/?#:]*)(?::(?P<port>[0-9]+))?"
    r"(?P<path>/[^?#]*)?(?:\?(?P<query>[^#]*))?(?:#(?P<fragment>.*))?"
)


def parse(url):
    if not (found := _URL.fullmatch(url)):
        raise ValueError("not a URL")
    return found.groupdict()


def tidy(url):
    return url.replace("%2F", "/").replace("%2f", "/")


def tidy_again(url):
    return url.replace("+", "%20")


def is_safe_redirect(url):
    return url.startswith("https://shop.example")
