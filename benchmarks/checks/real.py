"""A few lines around each library's own check, as an application at app.example would call it."""

from functools import cache


@cache
def _enter_a_request():
    import flask

    flask.Flask(__name__).test_request_context(base_url="https://app.example").push()


def flask_security(url):
    _enter_a_request()
    from flask_security.utils import validate_redirect_url

    return validate_redirect_url(url)


def flask_appbuilder(url):
    _enter_a_request()
    from flask_appbuilder.utils.base import is_safe_redirect_url

    return bool(url) and is_safe_redirect_url(url)


def flask_cors(origin):
    from flask_cors.core import try_match_any

    return try_match_any(origin, [r"https://.*\.app\.example"])


def django(url):
    """The Location header of a login view."""
    from django.utils.encoding import iri_to_uri
    from django.utils.http import url_has_allowed_host_and_scheme as is_safe

    return iri_to_uri(url if is_safe(url, {"app.example"}) else "/")
