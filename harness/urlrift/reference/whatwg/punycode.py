"""Punycode (RFC 3492) for one label, without the "xn--".

The standard library's codec accepts a delimiter with nothing before it, and takes minutes to
encode a long label of distinct characters. Here a label is a series of insertions, and the one
step that is not linear is a list insertion.
"""

from bisect import bisect_left

_DIGITS = "abcdefghijklmnopqrstuvwxyz0123456789"
_BASE, _TMIN, _TMAX, _SKEW, _DAMP, _INITIAL_BIAS, _INITIAL_N = 36, 1, 26, 38, 700, 72, 0x80


def encode(label: str) -> str:
    placed = [position for position, char in enumerate(label) if char.isascii()]
    output = [label[position] for position in placed]
    if output:
        output.append("-")
    pending = sorted((ord(char), at) for at, char in enumerate(label) if not char.isascii())
    last_code, last_index, bias = _INITIAL_N, 0, _INITIAL_BIAS
    for count, (code, position) in enumerate(pending):
        index = bisect_left(placed, position)
        placed.insert(index, position)
        delta = rest = (code - last_code) * len(placed) + index - last_index
        k = _BASE
        while rest >= (threshold := _threshold(k, bias)):
            rest, digit = divmod(rest - threshold, _BASE - threshold)
            output.append(_DIGITS[threshold + digit])
            k += _BASE
        output.append(_DIGITS[rest])
        last_code, last_index, bias = code, index + 1, _adapt(delta, len(placed), count == 0)
    return "".join(output)


def decode(text: str) -> str | None:
    """Decode lower-case ASCII. None if it is malformed."""
    basic = text.rpartition("-")[0]
    output = list(basic)
    digits = map(_DIGITS.find, text[len(basic) + 1 :] if basic else text)
    code, index, bias = _INITIAL_N, 0, _INITIAL_BIAS
    delta, weight, k = 0, 1, _BASE
    for digit in digits:
        size = len(output) + 1
        delta += digit * weight
        # Checked at each digit, so that a long run of them builds no huge integer.
        if digit < 0 or code + (index + delta) // size > 0x10FFFF:
            return None
        threshold = _threshold(k, bias)
        if digit >= threshold:
            weight *= _BASE - threshold
            k += _BASE
            continue
        bias = _adapt(delta, size, len(output) == len(basic))
        step, index = divmod(index + delta, size)
        code += step
        output.insert(index, chr(code))
        index += 1
        delta, weight, k = 0, 1, _BASE
    return "".join(output) if k == _BASE else None


def _threshold(k: int, bias: int) -> int:
    return min(max(k - bias, _TMIN), _TMAX)


def _adapt(delta: int, size: int, first: bool) -> int:
    delta //= _DAMP if first else 2
    delta += delta // size
    k = 0
    while delta > (_BASE - _TMIN) * _TMAX // 2:
        delta //= _BASE - _TMIN
        k += _BASE
    return k + (_BASE - _TMIN + 1) * delta // (delta + _SKEW)
