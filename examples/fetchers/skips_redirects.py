"""Flawed: the first URL is checked, and the client then follows redirects anywhere.

urlrift audit --fetcher examples/fetchers/skips_redirects.py:with_requests --allow app.example
"""

import urllib.request
from urllib.parse import urlsplit

import httpx
import requests

client = httpx.Client(follow_redirects=True)


def check(url):
    if urlsplit(url).hostname != "app.example":
        raise ValueError("host not allowed")


def with_requests(url):
    check(url)
    return requests.get(url, timeout=5).content


def with_httpx(url):
    check(url)
    return client.get(url).content


def with_urllib(url):
    check(url)
    with urllib.request.urlopen(url, timeout=5) as response:
        return response.read()
