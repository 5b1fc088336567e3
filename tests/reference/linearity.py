"""A benchmark: how the references' time grows from 6,000 to 60,000 characters.

Linear time gives a ratio near 10, and quadratic time one near 100.
"""

import time
from contextlib import suppress
from functools import partial
from timeit import repeat

from urlrift.reference import rfc3986, whatwg

SIZES = (6_000, 60_000)
BASE = "http://a.example/b/c"
ORDINARY = "https://docs.example.com/guide/url/index.html?lang=zh#start"

SLOTS = [
    *["{}", "{}://a.example/", "http:{}", "http://{}@a.example/", "http://{}/", "http://é.{}/"],
    *["http://[{}]/", "http://[v1.{}]/", "http://a.example:{}/", "http://a.example/{}"],
    *["http://a.example/?{}", "http://a.example/#{}", "app:{}", "app://{}/", "file:///{}"],
]
UNITS = [*"a09./\\:@[%? \té\ud800", "a.", "1:", "[]", "%41", "a/", "../", "a/../", "%2e/", "é."]
# A fault at the very end makes a matcher backtrack over everything before it.
ENDINGS = ["", "^"]
OPERATIONS = {
    "rfc3986.parse": rfc3986.parse,
    "rfc3986.resolve": partial(rfc3986.resolve, BASE),
    "whatwg.parse": partial(whatwg.parse, base=BASE),
    "whatwg.validation_errors": partial(whatwg.validation_errors, base=BASE),
}


def shapes(size):
    for slot in SLOTS:
        for unit in UNITS:
            for ending in ENDINGS:
                run = unit * (size // len(unit)) + ending
                yield ascii(slot.format(f"({unit})*{ending}")), slot.format(run)
    half = size // 2
    yield "deep path, then back up", "/" + "a/" * (size // 5) + "../" * (size // 5)
    # The leading mark fails validation, so these two time normalisation without Punycode.
    yield "misordered marks", "http://" + "\u0301" * half + "\u0323" * half
    yield "marks that decompose", "http://" + "\u0f73" * size
    yield "joiners", "http://" + "\u0628\u200c" * half
    yield "Punycode: distinct", "http://" + "".join(chr(0x4E00 + i % 20_000) for i in range(size))
    yield "Punycode: decoding", "http://é.xn--9ca" + "a" * size
    yield "Punycode: overflow", "http://é.xn--" + "9" * size


def seconds(operation, text, number=1):
    def attempt():
        with suppress(rfc3986.Refusal, whatwg.Failure):
            operation(text)

    return min(repeat(attempt, timer=time.process_time, repeat=3, number=number)) / number


def main():
    for name, operation in OPERATIONS.items():
        rows = []
        for (shape, short), (_, long) in zip(*map(shapes, SIZES), strict=True):
            slow = seconds(operation, long)
            rows.append((slow / seconds(operation, short), slow, shape))
        rows.sort(reverse=True)
        _, longest, slowest = max(rows, key=lambda row: row[1])
        print(f"{name}: {seconds(operation, ORDINARY, 20_000) * 1e6:.1f} µs on an ordinary URL")
        print(f"  {len(rows)} shapes, median ratio {rows[len(rows) // 2][0]:.1f}")
        print(f"  slowest: {longest * 1e3:.0f} ms, {slowest}")
        for ratio, slow, shape in rows[:5]:
            print(f"  ratio {ratio:5.1f} {slow * 1e3:7.2f} ms  {shape}")


if __name__ == "__main__":
    main()
