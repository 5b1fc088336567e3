"""The one set-up: starts the subjects, reads their hints, and settles on a home."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import NamedTuple

from urlrift import config
from urlrift.engine.bench import Bench, Setup
from urlrift.engine.events import Listener
from urlrift.engine.pool import LocalPool, default_jobs
from urlrift.engine.question import Question
from urlrift.engine.redaction import Redaction
from urlrift.engine.tasks import secrets
from urlrift.engine.work import Ground
from urlrift.errors import UsageError
from urlrift.generate.home import PLAIN_HOME, Home
from urlrift.model import URL_COMPONENTS, Case
from urlrift.parsers.catalogue import restore
from urlrift.parsers.spec import ParserSpec
from urlrift.store.run import Run, Settings, environment


class Stage(NamedTuple):
    question: Question
    named: Sequence[ParserSpec]
    setup: Setup
    pool: LocalPool
    ground: Ground

    def new_run(self, command: str, seed: int | None = None) -> Run:
        # Where a validator is itself under test, nobody looks for its components.
        compares_validators = len(self.named) > 1 and self.question.reads_urls
        return Run(
            command,
            seed,
            {parser.name: parser.version for parser in self.pool.parsers},
            environment(),
            self.question.stored_kind,
            self.question.terms,
            self.question.shown_home(self.ground.home),
            lacking={
                parser.name: lacks
                for parser in self.pool.parsers
                if (lacks := [one for one in URL_COMPONENTS if f"no-{one}" in parser.traits])
                and "hop" not in parser.traits
                and (parser.shape != "validator" or compares_validators)
                and (parser.shape != "client" or self.question.reads_urls)
            },
            recipes={spec.name: spec.recipe for spec in self.named},
            settings=Settings(self.setup.deadline),
        )


def _homes(
    question: Question, given: Home | None, bench: Bench, words: list[str]
) -> tuple[Home, ...]:
    try:
        return question.homes(bench, words, given)
    except UsageError as error:  # it quotes the subject's refusal
        raise UsageError(
            Redaction(secrets(bench, None)).text(str(error), given and Case(str(given)))
        ) from None


@contextmanager
def staged(
    question: Question,
    named: Sequence[ParserSpec],
    listen: Listener,
    home: str | None = None,
    deadline: float | None = None,
    jobs: int | None = None,
) -> Iterator[Stage]:
    settings, given = config.current(), None if home is None else Home.of(home)
    deadline = deadline or settings.deadline or question.deadline
    setup = Setup(tuple(question.subjects(named, listen)), deadline, home=given)
    jobs = jobs or settings.jobs or default_jobs(setup.specs) if question.is_parallel else 1
    with ExitStack() as stack:
        pool = stack.enter_context(LocalPool(setup, jobs, listen))
        hints = pool.call(question.hints, None)
        # A home is stored, so only the subject's own file may suggest one.
        words = [hint.word for hint in hints if hint.own and not hint.is_pattern]
        homes = pool.call(partial(_homes, question, given), words)
        ground = Ground(homes, hints, pool.call(secrets, None))
        if homes[0] != (given or PLAIN_HOME) and any(spec.own for spec in setup.specs):
            pool.close()  # what a function's results lack is learnt at the home, as it loads
            setup = setup._replace(home=homes[0])
            pool = stack.enter_context(LocalPool(setup, jobs, listen))
        yield Stage(question.prepared(pool, ground), named, setup, pool, ground)


def pool_of(run: Run, question: Question, listen: Listener) -> LocalPool:
    """Today's releases of the subjects of a stored run."""
    named = [restore(name, run.recipes[name]) for name in run.parsers if name in run.recipes]
    home = Home.of(run.home) if run.home else None
    setup = Setup(tuple(question.subjects(named, listen)), run.settings.deadline, home=home)
    return LocalPool(setup, 1, listen)
