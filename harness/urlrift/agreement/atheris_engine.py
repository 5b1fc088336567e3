"""The engine that lets libFuzzer choose the cases, steered by coverage of the Python parsers.

libFuzzer runs in a child, which sends each input before it runs it. The workers read that input
again and triage it, so no finding depends on how the child ends.
"""

import hashlib
import mmap
import os
import pickle
import select
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path

from urlrift.agreement.atheris_orders import HEADER, Orders
from urlrift.engine.bench import Setup
from urlrift.engine.work import BATCH_SIZE, Ground
from urlrift.errors import UsageError
from urlrift.generate.atheris_inputs import LONGEST, decode, dictionary, encode
from urlrift.model import REFERENCES, Case
from urlrift.parsers import lifetime
from urlrift.parsers.catalogue import builtin
from urlrift.parsers.panel import SEATS, may_go_offline
from urlrift.parsers.spec import InProcess, Piped, SubjectSpec

_LONGEST_WAIT = 0.25
_START_SECONDS = 120
_MOST_SEEDS = 2000
_MOST_FAULTS = 3  # then a parser stops steering, or restarts would take up the whole run
_PLAIN = (
    Case("http://a.example/"),
    Case("https://u:p@a.example:81/p/q?k=v#f"),
    Case("../r", "http://a.example/p/q"),
)


def _in_process(specs: Iterable[SubjectSpec]) -> Iterator[InProcess]:
    for spec in specs:
        if isinstance(spec, InProcess):
            yield spec
        elif isinstance(spec, Piped):
            yield from _in_process(spec.stages)


def _corpus_file(folder: Path, data: bytes) -> Path:
    """Named as libFuzzer names its own."""
    return folder / "corpus" / hashlib.sha1(data, usedforsecurity=False).hexdigest()


class _Fuzzer:
    """One life of the child."""

    def __init__(self, orders: Orders, deadline: float) -> None:
        self._stream, theirs = os.pipe()
        with tempfile.TemporaryFile() as shared, tempfile.TemporaryFile() as written:
            shared.truncate(8)
            self.pulse = memoryview(mmap.mmap(shared.fileno(), 8)).cast("q")
            pickle.dump(orders, written)
            written.seek(0)
            passed = (theirs, shared.fileno())
            self._process = lifetime.start(
                [sys.executable, "-P", "-m", "urlrift.agreement.atheris_child", *map(str, passed)],
                is_offline=may_go_offline(orders.specs),
                pass_fds=passed,
                stdin=written,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONHASHSEED": "0"},
            )
        os.close(theirs)
        self._deadline, self._silent_for, self._unread = deadline, 0.0, bytearray()
        self.last: bytes | None = None  # once it has ended, the guilty input
        self.ended = False

    def take(self) -> list[Case]:
        """A batch, which is short or empty if the child is slow."""
        cases: list[Case] = []
        until = time.monotonic() + _LONGEST_WAIT
        while len(cases) < BATCH_SIZE and not self.ended:
            if (data := self._next()) is not None:
                self.last = data
                cases.append(decode(data))
            elif (left := until - time.monotonic()) > 0:
                self._receive(left)
            else:
                break
        return cases

    def _next(self) -> bytes | None:
        unread = self._unread
        if len(unread) < HEADER.size:
            return None
        end = HEADER.size + HEADER.unpack_from(unread)[0]
        if len(unread) < end:
            return None
        data = bytes(unread[HEADER.size : end])
        del unread[:end]
        return data

    def _receive(self, seconds: float) -> None:
        if select.select([self._stream], [], [], seconds)[0]:
            received = os.read(self._stream, 1 << 16)
            self._unread += received
            self._silent_for, self.ended = 0, not received
        else:
            # Only time spent waiting counts: a full pipe or a suspended run is no hang.
            self._silent_for += seconds
            self.ended = self._silent_for > (
                _START_SECONDS if self.last is None else self._deadline
            )

    def stop(self) -> str:
        ending = lifetime.stop(self._process)
        os.close(self._stream)
        return ending


def steered_cases(
    seed: int, seeds: Sequence[Case], ground: Ground, setup: Setup
) -> Iterator[list[Case]]:
    with tempfile.TemporaryDirectory(prefix="urlrift-atheris-") as name:
        folder = Path(name)
        (folder / "dictionary").write_text(dictionary(ground.words))
        (folder / "corpus").mkdir()
        spread = seeds[:: len(seeds) // _MOST_SEEDS + 1]
        for data in map(encode, (*map(ground.home.place, _PLAIN), *spread)):
            if len(data) <= LONGEST:
                _corpus_file(folder, data).write_bytes(data)
        yield from _lives(folder, seed, ground.words, setup)


def _lives(folder: Path, seed: int, words: tuple[str, ...], setup: Setup) -> Iterator[list[Case]]:
    faults: Counter[InProcess] = Counter()
    losses = 0  # short lives in a row that ended outside any parser
    for life in count():
        sound = [s for s in _in_process(setup.specs) if faults[s] < _MOST_FAULTS]
        specs = tuple(sound or map(builtin, REFERENCES))
        orders = Orders(specs, f"{seed}/{life}", words, str(folder))
        fuzzer = _Fuzzer(orders, setup.deadline)
        born = time.monotonic()
        try:
            while not fuzzer.ended:
                yield fuzzer.take()
        finally:
            ending = fuzzer.stop()
        if fuzzer.last is None:
            raise UsageError(f"Atheris does not start: its process {ending}")
        # Left in the corpus, it would end the next life too.
        _corpus_file(folder, fuzzer.last).unlink(missing_ok=True)
        if pulse := fuzzer.pulse[0]:
            faults[specs[pulse % SEATS]] += 1
        losses = 0 if pulse or time.monotonic() - born > _START_SECONDS else losses + 1
        if losses > _MOST_FAULTS:
            raise UsageError(f"Atheris keeps ending outside any parser: its process {ending}")
