"""The IPv4 and IPv6 parsers, each followed by its serialiser."""

import re

from .errors import Errors, Failure, note

# Spelt out because int() also takes signs, spaces, underscores and other scripts' digits.
_NUMERIC_LABEL = re.compile("[0-9]+|0[xX][0-9A-Fa-f]*")
_IPV4_NUMBER = re.compile("0[xX]([0-9A-Fa-f]*)|0([0-7]+)|(0|[1-9][0-9]*)")
_RADIX_OF_GROUP = {1: 16, 2: 8, 3: 10}
_PIECE = re.compile("[0-9A-Fa-f]{0,4}")
_DIGITS = re.compile("[0-9]*")


def ends_in_a_number(domain: str) -> bool:
    """Whether the host parser hands this ASCII domain to the IPv4 parser."""
    last = domain.removesuffix(".").rpartition(".")[2]
    return last[:1].isdigit() and _NUMERIC_LABEL.fullmatch(last) is not None


def parse_ipv4(domain: str, errors: Errors) -> str:
    parts = domain.split(".")
    if not parts[-1]:
        note(errors, "IPv4-empty-part")
        parts.pop()
    if len(parts) < 4:
        note(errors, "IPv4-too-few-parts")
    if len(parts) > 4:
        raise Failure("IPv4-too-many-parts")
    *leading, address = [_ipv4_number(part, errors) for part in parts]
    if any(number > 255 for number in leading) or address >= 256 ** (4 - len(leading)):
        raise Failure("IPv4-out-of-range-part")
    if address > 255:
        note(errors, "IPv4-out-of-range-part")
    for index, number in enumerate(leading):
        address += number << 8 * (3 - index)
    return ".".join(map(str, address.to_bytes(4)))


def _ipv4_number(part: str, errors: Errors) -> int:
    match = _IPV4_NUMBER.fullmatch(part)
    if match is None or match.lastindex is None:
        raise Failure("IPv4-non-numeric-part")
    radix = _RADIX_OF_GROUP[match.lastindex]
    if radix != 10:
        note(errors, "IPv4-non-decimal-part")
    # Twelve digits are out of range in any radix, and int() refuses a few thousand.
    return int(match[match.lastindex].lstrip("0")[:12] or "0", radix)


def parse_ipv6(text: str, errors: Errors) -> str:
    """Parse and serialise an address without its brackets."""
    pieces: list[int] = []
    compress = None
    if text.startswith(":"):
        if not text.startswith("::"):
            raise Failure("IPv6-invalid-compression")
        text = text[1:]
    while text:
        if len(pieces) == 8:
            raise Failure("IPv6-too-many-pieces")
        if text.startswith(":"):
            if compress is not None:
                raise Failure("IPv6-multiple-compression")
            compress = len(pieces)
            pieces.append(0)  # "::" stands for one piece at least
            text = text[1:]
            continue
        digits, rest = _take(_PIECE, text)
        if rest.startswith("."):
            if not digits:
                raise Failure("IPv4-in-IPv6-invalid-code-point")
            if len(pieces) > 6:
                raise Failure("IPv4-in-IPv6-too-many-pieces")
            pieces += _ipv4_in_ipv6(text)
            break
        if rest == ":" or rest[:1] not in ("", ":"):
            raise Failure("IPv6-invalid-code-point")
        if len(digits) > 1 and digits.startswith("0"):
            note(errors, "IPv6-piece-leading-zero")
        pieces.append(int(digits, 16))
        text = rest[1:]
    if compress is not None:
        pieces[compress:compress] = [0] * (8 - len(pieces))
    elif len(pieces) != 8:
        raise Failure("IPv6-too-few-pieces")
    return _serialise_ipv6(pieces)


def _ipv4_in_ipv6(text: str) -> list[int]:
    """The two pieces that a trailing dotted quad stands for."""
    numbers: list[int] = []
    while text:
        if numbers:
            if not text.startswith(".") or len(numbers) == 4:
                raise Failure("IPv4-in-IPv6-invalid-code-point")
            text = text[1:]
        digits, text = _take(_DIGITS, text)
        if not digits or (len(digits) > 1 and digits.startswith("0")):
            raise Failure("IPv4-in-IPv6-invalid-code-point")
        if len(digits) > 3 or int(digits) > 255:
            raise Failure("IPv4-in-IPv6-out-of-range-part")
        numbers.append(int(digits))
    if len(numbers) != 4:
        raise Failure("IPv4-in-IPv6-too-few-parts")
    return [numbers[0] << 8 | numbers[1], numbers[2] << 8 | numbers[3]]


def _serialise_ipv6(pieces: list[int]) -> str:
    """Compress the first of the longest runs of two or more zeros."""
    padded = ":" + "".join(f"{piece:x}:" for piece in pieces)
    for length in range(8, 1, -1):
        before, zeros, after = padded.partition(":" + "0:" * length)
        if zeros:
            return f"{before[1:]}::{after[:-1]}"
    return padded[1:-1]


def _take(pattern: re.Pattern[str], text: str) -> tuple[str, str]:
    match = pattern.match(text)
    end = match.end() if match else 0
    return text[:end], text[end:]
