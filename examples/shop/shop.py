"""A shop whose login page can be made to redirect anywhere. See docs/walkthrough-service.md."""

from urllib.parse import urlsplit

from flask import Flask, redirect, request

app = Flask(__name__)


def is_safe_next(url):
    parts = urlsplit(url)
    return parts.netloc in ("", "shop.example")


@app.get("/login")
def login():
    target = request.args.get("next", "/")
    return redirect(target if is_safe_next(target) else "/")
