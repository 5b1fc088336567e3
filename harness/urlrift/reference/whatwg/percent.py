"""Percent-encoding, percent-decoding, and which code points may stand unencoded."""

import re

_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPES = re.compile(rb"(?:%[0-9A-Fa-f]{2})+")
_PLANE_ENDS = "".join(chr(plane << 16 | low) for plane in range(17) for low in (0xFFFE, 0xFFFF))

# A code point that is no URL code point, or a "%" that starts no percent-encoded byte.
NOT_URL_CODE_POINT = re.compile(rf'[\x00-\x20"#<>\[\\\]^`{{|}}\x7f-\x9f\ufdd0-\ufdef{_PLANE_ENDS}]')
STRAY_PERCENT = re.compile("%(?![0-9A-Fa-f]{2})")
NOT_URL_UNIT = re.compile(f"{NOT_URL_CODE_POINT.pattern}|{STRAY_PERCENT.pattern}")


class EncodeSet:
    """A percent-encode set: C0 controls, everything above "~", and the characters `extra`."""

    def __init__(self, extra: str) -> None:
        self.extra = extra
        kept = {byte for byte in range(0x20, 0x7F) if chr(byte) not in extra}
        self._search = re.compile(f"[^{re.escape(bytes(sorted(kept)).decode())}]").search
        self._table = [chr(byte) if byte in kept else f"%{byte:02X}" for byte in range(256)]

    def encode(self, text: str) -> str:
        """UTF-8 percent-encode a scalar value string."""
        if self._search(text) is None:
            return text
        return text.encode().decode("latin-1").translate(self._table)


C0_CONTROL = EncodeSet("")
FRAGMENT = EncodeSet(' "<>`')
QUERY = EncodeSet(' "#<>')
SPECIAL_QUERY = EncodeSet(QUERY.extra + "'")
PATH = EncodeSet(QUERY.extra + "?^`{}")
USERINFO = EncodeSet(PATH.extra + "/:;=@[\\]|")
COMPONENT = EncodeSet(USERINFO.extra + "$%&+,")
FORM = EncodeSet(COMPONENT.extra + "!'()~")


def decode(text: str) -> str:
    """Percent-decode a scalar value string, then read the bytes as UTF-8, keeping any BOM."""
    if "%" not in text:
        return text
    return _ESCAPES.sub(_unescape, text.encode()).decode(errors="replace")


def _unescape(escapes: re.Match[bytes]) -> bytes:
    return bytes.fromhex(escapes[0].replace(b"%", b"").decode())


def scalar_values(text: str) -> str:
    """Convert as for a USVString: a surrogate pair is joined, and a lone one becomes U+FFFD."""
    if text.isascii() or _SURROGATE.search(text) is None:
        return text
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
