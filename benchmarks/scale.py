"""Measures a large scan against the bare loop. docs/scale.md gives the method.

Usage: scale.py FILE, a list of ordinary URLs
"""

import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from common import urlrift
from search import bare_loop

from urlrift.model import Case
from urlrift.parsers.catalogue import DEFAULT_PANEL

SIZES = (100_000, 1_000_000)


def varied(urls: list[str], size: int) -> Iterator[str]:
    """Each gets a host and a path of its own, so that no cache helps.

    Lazily, because a child's peak memory starts at this process's.
    """
    for number, url in enumerate(islice(cycle(urls), size)):
        yield f"{url.replace('://', f'://h{number}.', 1).removesuffix('/')}/p{number}"


def main(file: str) -> None:
    urls = Path(file).read_text(encoding="utf-8-sig").splitlines()
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(scratch, f"{size}.txt") for size in SIZES]
        for size, path in zip(SIZES, paths, strict=True):
            with path.open("w", encoding="utf-8") as out:
                out.writelines(f"{url}\n" for url in varied(urls, size))
        runs = [urlrift("scan", path) for path in paths]
    bare = bare_loop(DEFAULT_PANEL, [Case(url) for url in varied(urls, SIZES[0])])
    for run in runs:
        inputs, rate = run.run["inputs"], run.run["inputs"] / run.cpu
        print(
            f"{inputs:>9,} URLs: {rate:,.0f}/CPU-s, {rate / bare:.2f} of the bare "
            f"loop's {bare:,.0f}; peak {run.peak:.0f} MB; {run.run['disagreeing']:,} logged"
        )


if __name__ == "__main__":
    main(sys.argv[1])
