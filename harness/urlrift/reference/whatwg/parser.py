"""The basic URL parser: one method per state, named as in the standard.

Two things differ from the standard's pointer loop, and neither changes a result or the order of
validation errors. A state consumes its whole run and calls the next with the text that remains;
no state is entered twice, which makes the parser linear. And since the first "#", and the first
"?" before it, end whichever state they occur in, the fragment and the query are cut off first.
"""

import re
from functools import lru_cache

from . import percent
from .errors import Errors, Failure, note
from .host import read_host
from .url import SPECIAL_SCHEMES, URL

_C0_CONTROL_OR_SPACE = "".join(map(chr, range(0x21)))
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+\-.]*:")
_SLASH = re.compile(r"[/\\]")
# Up to the first colon outside brackets.
_HOST = re.compile(r"[^:\[]*(?:\[[^\]]*\]?[^:\[]*)*")
_DRIVE_LETTER = re.compile("[A-Za-z][:|]")
_NORMALIZED_DRIVE_LETTER = re.compile("[A-Za-z]:")
_STARTS_WITH_DRIVE_LETTER = re.compile(r"[A-Za-z][:|](?:[/\\]|\Z)")
_SINGLE_DOT = frozenset({".", "%2e", "%2E"})
_DOUBLE_DOT = frozenset(first + second for first in _SINGLE_DOT for second in _SINGLE_DOT)
_MISSING_SOLIDUS = "special-scheme-missing-following-solidus"


def parse(text: str, base: str | None = None) -> URL:
    """Parse as `new URL(text, base)` does, or raise `Failure`, which may be the base's."""
    return _Parser(None if base is None else _parse_base(base), None).run(text)


def validation_errors(text: str, base: str | None = None) -> list[str]:
    """Each occurrence of a validation error, in order, with the fatal one last.

    The base's errors are left out, unless it fails to parse: then that error is the only one.
    """
    errors: list[str] = []
    try:
        _Parser(None if base is None else _parse_base(base), errors).run(text)
    except Failure as failure:
        errors.append(failure.error)
    return errors


def parse_port(text: str, scheme: str) -> int | None:
    """The port state alone. None is the scheme's default port."""
    if not (text.isascii() and text.isdigit()):
        raise Failure("port-invalid")
    # Six digits are out of range already, and int() refuses a few thousand.
    port = int(text.lstrip("0")[:6] or "0")
    if port > 0xFFFF:
        raise Failure("port-out-of-range")
    return None if port == SPECIAL_SCHEMES.get(scheme) else port


def parse_path(text: str, scheme: str) -> str:
    """The path state alone, from an empty path. It encodes "?" and "#", as under an override."""
    parser = _Parser(None, None)
    parser.scheme, parser.special = scheme, scheme in SPECIAL_SCHEMES
    parser.path_state(text[1:] if parser._at_slash(text) else text)
    return parser.path


@lru_cache(maxsize=64)
def _parse_base(base: str) -> URL:
    return parse(base)


class _Parser:
    """One run of the state machine. `path` is held serialised."""

    def __init__(self, base: URL | None, errors: Errors) -> None:
        self.base = base
        self.errors = errors
        self.special = False
        self.scheme = self.username = self.password = self.path = ""
        self.host: str | None = None
        self.port: int | None = None
        self.query: str | None = None
        # What follows the text that the states see: "?", "#" or "" for the end of input.
        self.terminator = ""

    def run(self, text: str) -> URL:
        text, hash_sign, fragment = self._clean(text).partition("#")
        text, question_mark, query = text.partition("?")
        self.terminator = question_mark or hash_sign
        self.scheme_state(text)
        return URL(
            self.scheme,
            self.username,
            self.password,
            self.host,
            self.port,
            self.path,
            self.query_state(query) if question_mark else self.query,
            self.fragment_state(fragment) if hash_sign else None,
        )

    def scheme_state(self, text: str) -> None:
        """Includes the scheme start state."""
        if _SCHEME.match(text) is None:
            self.no_scheme_state(text)
            return
        scheme, _, rest = text.partition(":")
        self.scheme = scheme = scheme.lower()
        self.special = scheme in SPECIAL_SCHEMES
        if scheme == "file":
            if not rest.startswith("//"):
                note(self.errors, _MISSING_SOLIDUS)
            self.file_state(rest)
        elif self.special and self.base is not None and self.base.scheme == scheme:
            self.special_relative_or_authority_state(rest, self.base)
        elif self.special:
            self.special_authority_slashes_state(rest)
        elif rest.startswith("/"):
            self.path_or_authority_state(rest[1:])
        else:
            self.opaque_path_state(rest)

    def no_scheme_state(self, text: str) -> None:
        base = self.base
        if base is None or (base.has_opaque_path and (text or self.terminator != "#")):
            raise Failure("missing-scheme-non-relative-URL")
        self.scheme = base.scheme
        self.special = base.scheme in SPECIAL_SCHEMES
        if base.has_opaque_path:
            self.path, self.query = base.pathname, base.query
        elif base.scheme == "file":
            self.file_state(text)
        else:
            self.relative_state(text, base)

    def special_relative_or_authority_state(self, text: str, base: URL) -> None:
        if text.startswith("//"):
            self.special_authority_ignore_slashes_state(text[2:])
        else:
            note(self.errors, _MISSING_SOLIDUS)
            self.relative_state(text, base)

    def path_or_authority_state(self, text: str) -> None:
        if text.startswith("/"):
            self.authority_state(text[1:])
        else:
            self.path_state(text)

    def relative_state(self, text: str, base: URL) -> None:
        if self._at_slash(text):
            self.relative_slash_state(text[1:], base)
            return
        self._inherit_authority(base)
        if text:
            self.path = self._shortened(base.pathname)
            self.path_state(text)
        else:
            self.path, self.query = base.pathname, base.query

    def relative_slash_state(self, text: str, base: URL) -> None:
        if not self._at_slash(text):
            self._inherit_authority(base)
            self.path_state(text)
        elif self.special:
            self.special_authority_ignore_slashes_state(text[1:])
        else:
            self.authority_state(text[1:])

    def special_authority_slashes_state(self, text: str) -> None:
        if text.startswith("//"):
            text = text[2:]
        else:
            note(self.errors, _MISSING_SOLIDUS)
        self.special_authority_ignore_slashes_state(text)

    def special_authority_ignore_slashes_state(self, text: str) -> None:
        rest = text.lstrip("/\\")
        if self.errors is not None:
            self.errors += [_MISSING_SOLIDUS] * (len(text) - len(rest))
        self.authority_state(rest)

    def authority_state(self, text: str) -> None:
        authority = text.partition("/")[0]
        if self.special and "\\" in authority:
            authority = authority.partition("\\")[0]
        rest = text[len(authority) :]
        if "@" in authority:
            if self.errors is not None:
                self.errors += ["invalid-credentials"] * authority.count("@")
            credentials, _, authority = authority.rpartition("@")
            if not authority:
                raise Failure("host-missing")
            username, _, password = credentials.partition(":")
            self.username = percent.USERINFO.encode(username)
            self.password = percent.USERINFO.encode(password)
        self.host_state(authority)
        self.path_start_state(rest)

    def host_state(self, text: str) -> None:
        """`text` is the host and the port, and nothing after them."""
        if "[" in text and (match := _HOST.match(text)):
            host, port = match[0], text[match.end() + 1 :]
        else:
            host, _, port = text.partition(":")
        if not host and (text or self.special):
            raise Failure("host-missing")
        self.host = read_host(host, not self.special, self.errors)
        if port:
            self.port_state(port)

    def port_state(self, text: str) -> None:
        self.port = parse_port(text, self.scheme)

    def file_state(self, text: str) -> None:
        self.host = ""
        base = self.base if self.base is not None and self.base.scheme == "file" else None
        if self._at_slash(text):
            self.file_slash_state(text[1:], base)
            return
        if base is not None:
            self.host = base.host
            if not text:
                self.path, self.query = base.pathname, base.query
                return
            if _STARTS_WITH_DRIVE_LETTER.match(text):
                note(self.errors, "file-invalid-Windows-drive-letter")
            else:
                self.path = self._shortened(base.pathname)
        self.path_state(text)

    def file_slash_state(self, text: str, base: URL | None) -> None:
        """`base` is None unless it is a file URL."""
        if self._at_slash(text):
            self.file_host_state(text[1:])
            return
        if base is not None:
            self.host = base.host
            first = base.pathname[1:].partition("/")[0]
            if self._is_drive(first) and not _STARTS_WITH_DRIVE_LETTER.match(text):
                self.path = f"/{first}"
        self.path_state(text)

    def file_host_state(self, text: str) -> None:
        buffer = _SLASH.split(text, maxsplit=1)[0]
        if _DRIVE_LETTER.fullmatch(buffer):
            note(self.errors, "file-invalid-Windows-drive-letter-host")
            self.path_state(text, checked=len(buffer))
            return
        if buffer:
            host = read_host(buffer, False, self.errors)
            self.host = "" if host == "localhost" else host
        self.path_start_state(text[len(buffer) :])

    def path_start_state(self, text: str) -> None:
        """`text` is empty or starts with the slash that ended the host."""
        if self._at_slash(text) or self.special:
            self.path_state(text[1:])

    def path_state(self, text: str, checked: int = 0) -> None:
        """Append to the path. The first `checked` characters were buffered by another state."""
        if self.errors is not None:
            self.errors += [
                "invalid-reverse-solidus" if unit == "\\" and self.special else "invalid-URL-unit"
                for unit in percent.NOT_URL_UNIT.findall(text, checked)
            ]
        if self.special:
            text = text.replace("\\", "/")
        text = "/" + percent.PATH.encode(text)
        if "/." in text or "/%2" in text or self.scheme == "file":
            self._append_segments(text.split("/")[1:])
        else:
            self.path += text

    def opaque_path_state(self, text: str) -> None:
        self._check_units(text)
        self.path = percent.C0_CONTROL.encode(text)
        # Input is trimmed, so a space can be last only before a "?" or "#".
        if text.endswith(" "):
            self.path = self.path[:-1] + "%20"

    def query_state(self, text: str) -> str:
        self._check_units(text)
        return (percent.SPECIAL_QUERY if self.special else percent.QUERY).encode(text)

    def fragment_state(self, text: str) -> str:
        self._check_units(text)
        return percent.FRAGMENT.encode(text)

    def _clean(self, text: str) -> str:
        """The steps before the state machine."""
        trimmed = percent.scalar_values(text.strip(_C0_CONTROL_OR_SPACE))
        if self.errors is not None and text and min(text[0], text[-1]) <= " ":
            self.errors.append("invalid-URL-unit")
        if "\t" in trimmed or "\n" in trimmed or "\r" in trimmed:
            note(self.errors, "invalid-URL-unit")
            return trimmed.replace("\t", "").replace("\n", "").replace("\r", "")
        return trimmed

    def _at_slash(self, text: str) -> bool:
        """Whether `text` starts with a slash, or with a backslash that counts as one."""
        first = text[:1]
        if first == "\\" and self.special:
            note(self.errors, "invalid-reverse-solidus")
            return True
        return first == "/"

    def _check_units(self, text: str) -> None:
        if self.errors is not None:
            self.errors += ["invalid-URL-unit"] * len(percent.NOT_URL_UNIT.findall(text))

    def _inherit_authority(self, base: URL) -> None:
        self.username, self.password = base.username, base.password
        self.host, self.port = base.host, base.port

    def _append_segments(self, segments: list[str]) -> None:
        path = self.path.split("/")[1:]
        for segment in segments:
            if segment in _DOUBLE_DOT:
                self._shorten(path)
            elif segment not in _SINGLE_DOT:
                if not path and self.scheme == "file" and _DRIVE_LETTER.fullmatch(segment):
                    segment = f"{segment[0]}:"
                path.append(segment)
        if segments[-1] in _DOUBLE_DOT or segments[-1] in _SINGLE_DOT:
            path.append("")
        self.path = "/" + "/".join(path)

    def _shorten(self, path: list[str]) -> None:
        if not (len(path) == 1 and self._is_drive(path[0])):
            del path[-1:]

    def _shortened(self, pathname: str) -> str:
        return pathname if self._is_drive(pathname[1:]) else pathname.rpartition("/")[0]

    def _is_drive(self, segment: str) -> bool:
        return self.scheme == "file" and _NORMALIZED_DRIVE_LETTER.fullmatch(segment) is not None
