"""The coordinator's loop: hands out batches, takes in their outcomes, and saves as it goes."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from urlrift.engine.bench import Bench
from urlrift.engine.events import Listener, Progress, Started
from urlrift.engine.pool import Executor
from urlrift.engine.search import Search
from urlrift.engine.tally import Tally
from urlrift.engine.work import Batch, Outcome
from urlrift.store import checkpoint
from urlrift.store.run_folder import CORPUS, LOG, READINGS, SCORES, RunFolder

_SAVE_EVERY = 2.0
_SAVE_SHARE = 300  # seconds of work for each second of saving
_TELL_EVERY = 0.2


@contextmanager
def _interruptions() -> Iterator[threading.Event]:
    """Ctrl-C and SIGTERM ask the loop to stop, rather than cut a write in half."""
    asked = threading.Event()

    def ask(*_: object) -> None:
        if asked.is_set():  # the loop has not heard, as when it waits on a silent pipe
            raise KeyboardInterrupt
        asked.set()

    main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if main else ()
    before = {number: signal.signal(number, ask) for number in numbers}
    try:
        yield asked
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def conduct(
    search: Search,
    task: Callable[[Bench, Batch], Outcome],
    executor: Executor,
    tally: Tally,
    folder: RunFolder,
    digest: str | None,
    listen: Listener,
) -> bool:
    """Whether it came to its end. Whatever ends it, the folder holds everything found so far."""
    run = tally.run()
    started = told = last_news = time.monotonic()
    next_save = started + _SAVE_EVERY / 4
    earlier_seconds, earlier_inputs = run.seconds, run.inputs

    saving = False

    def save() -> None:
        nonlocal saving
        saving = True
        run.seconds = round(earlier_seconds + time.monotonic() - started, 1)
        totals, findings = tally.run(), tally.ledger.findings()
        checkpoint.write(folder, totals, findings, digest, search.state)
        folder.save(totals, findings)
        saving = False

    def tick() -> bool:
        nonlocal told, next_save
        now = time.monotonic()
        if now - told > _TELL_EVERY:
            told = now
            inputs, findings = run.inputs - earlier_inputs, tally.ledger.severities()
            listen(Progress(inputs, now - started, search.done(), findings, now - last_news))
        if now > next_save:
            save()
            # Saving must stay a small share of the time, however large the panel.
            next_save = now + max(_SAVE_EVERY, _SAVE_SHARE * (time.monotonic() - now))
        return not interrupted.is_set()

    with _interruptions() as interrupted:
        save()
        listen(Started(run.command, run.seed, tuple(run.parsers)))
        torn = False  # a batch that is half taken in must not reach a checkpoint
        try:
            for outcome in executor.map(task, search.batches(), tick):
                torn = True
                folder.append(run, LOG, outcome.log)
                folder.append(run, SCORES, outcome.scores)
                folder.append(run, READINGS, outcome.readings)
                folder.append(run, CORPUS, search.learn(outcome))
                if tally.add(outcome):
                    last_news = time.monotonic()
                torn = False
            return not interrupted.is_set()
        except KeyboardInterrupt:
            # One raised within a save may have cut the folding of counts short.
            torn = torn or saving
            return False
        finally:
            interrupted.clear()
            if not torn:
                save()
