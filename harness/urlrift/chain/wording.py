"""What only the report of a chain holds: the matrix, the limits, and requests to paste."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from urlrift.chain.configs.layout import Site
from urlrift.chain.plan import Plan, front
from urlrift.chain.stack import Chain, Guard, Survey, headers
from urlrift.chain.stack.caches import PARTNERS
from urlrift.chain.stack.proxy import EXAMPLE_PORT
from urlrift.chain.stack.servers import addressed
from urlrift.compare.forms import HOP_TRAITS
from urlrift.engine.wording import Table, Wording
from urlrift.model import Behaviour, Finding
from urlrift.report.statistics import differing
from urlrift.store.run import Run
from urlrift.text import counted, listed, quoted, visible

Limits = dict[str, dict[str, int | None] | None]  # hop → its `longest` target, and the `status`


@dataclass(frozen=True)
class Served:
    """One pair of a proxy and an app."""

    proxy: str
    front: str  # the hop before the app
    guarded: bool
    port: int
    configuration: str
    survey: Survey = Survey()  # noqa: RUF009 - immutable
    made_up: headers.Headers = ()  # what signs in to a built-in app, where no --header does


def served(chain: Chain) -> Served:
    proxy, survey = chain.pair.proxy, chain.survey
    made_up = () if headers.secret_names(chain.pair.headers) else chain.servers.credentials
    is_guarded = bool(survey.guards)
    return Served(
        proxy, front(proxy), is_guarded, EXAMPLE_PORT, chain.configuration(), survey, made_up
    )


def effect_of(guard: Guard) -> str:
    effect = {
        "handler": f"runs the handler of {guard.path}",
        "file": f"reads the file {guard.behind}",
        "folder": f"reads a file in {guard.behind}",
        "subpath": f"reaches the app's {guard.behind}",
        "private": f"leaves the private answer of {guard.path} in a cache",
        "entry": f"shares a cache entry with a target that differs in its {guard.path}",
    }[guard.kind]
    host, door = guard.site.host, guard.site.door
    return effect + f" at {host}" * (host != Site().host) + f" on listener {door + 1}" * bool(door)


def _word(target: str) -> str:
    """For any POSIX shell, in printable ASCII."""
    if target.isascii() and target.isprintable():
        return shlex.quote(target)
    octal = "".join(
        chr(byte) if 32 < byte < 127 and chr(byte) not in "%\\'" else f"\\{byte:03o}"
        for byte in target.encode(errors="surrogateescape")
    )
    return f"\"$(printf '{octal}')\""


def curl(target: str, port: int, options: Sequence[str] = ()) -> str:
    """`options` are words that are quoted already."""
    words = ["curl -i --noproxy '*' --request-target", _word(target), *options]
    return " ".join([*words, f"http://127.0.0.1:{port}/"])


class ChainWording(Wording):
    subject_heading = "Hop"
    chain: Plan
    pairs: dict[str, Served]
    limits: dict[str, Limits]

    @property
    def reads_urls(self) -> bool:
        return False

    @property
    def traits(self) -> frozenset[str]:
        return HOP_TRAITS

    def headline(self, run: Run, findings: Sequence[Finding]) -> str:
        bypasses = sum(finding.kind == "bypass" for finding in findings)
        targets = counted(run.inputs, "request target")
        if bypasses:
            found = f"{bypasses} bypass{'es' * (bypasses > 1)}: {targets} tried."
        elif any(pair.guarded for pair in self.pairs.values()) and run.conclusive:
            found = f"No bypass: {targets} tried."
        else:
            found = f"{targets} tried."
        cosmetic = sum(finding.severity == "cosmetic" for finding in findings)
        if not (others := len(findings) - bypasses - cosmetic) and not cosmetic:
            return found
        besides = f", besides {counted(cosmetic, 'cosmetic difference')}" * bool(cosmetic)
        more = counted(others, "more finding" if bypasses else "finding")
        return f"{found} The servers read some targets differently: {more}{besides}."

    def requests(self, finding: Finding) -> list[tuple[str, str]]:
        """No argument can hold a NUL."""
        return [
            (one.parser, self._commands(one))
            for one in finding.behaviours
            if finding.kind == "bypass" and one.parser in self.pairs and "\0" not in one.case.input
        ]

    def _commands(self, behaviour: Behaviour) -> str:
        """For a cache there are two: the second gets the answer to the first."""
        pair, target = self.pairs[behaviour.parser], behaviour.case.input
        guards = (one for one in pair.survey.guards if effect_of(one) == behaviour.effect)
        guard = next(guards, Guard("handler", ""))
        method = guard.method or self.chain.method
        plain = [one for one in headers.plain(self.chain.headers) if one[0].lower() != "host"]
        plain += [("Host", guard.site.host)] * (guard.site.host != Site().host or target[:1] != "/")
        anyones = [] if method == "GET" else ["-I"] if method == "HEAD" else [f"-X {_word(method)}"]
        anyones += [f"-H {_word(f'{name}: {value}')}" for name, value in plain]
        signed_in = [*anyones, *(f"-H {_word(f'{name}: {value}')}" for name, value in pair.made_up)]
        signed_in += [
            f'-H "{name}: ${headers.variable_for(name)}"'
            for name in headers.secret_names(self.chain.headers)
        ]
        steps = [(target, signed_in)]
        if guard.kind == "private":
            steps.append((target, anyones))
        elif guard.kind == "entry" and guard.path in PARTNERS:
            steps = [(target, anyones), (PARTNERS[guard.path](target), anyones)]
        port = pair.port + guard.site.door
        return "; ".join(curl(addressed(one, guard.site.host), port, words) for one, words in steps)

    def facts(self) -> Iterator[tuple[str, str]]:
        guards = [one for pair in self.pairs.values() for one in pair.survey.guards]
        for label, kinds in (("Denied", ("handler", "file")), ("Private", ("private",))):
            named = (
                one.path + f" ({one.behind})" * (one.behind != one.path)
                for one in guards
                if one.kind in kinds
            )
            if paths := ", ".join(dict.fromkeys(named)):
                yield label, paths
        cautions = (one for pair in self.pairs.values() for one in pair.survey.cautions)
        yield from (("Caution", one) for one in dict.fromkeys(cautions))

    def fronts(self) -> dict[str, str]:
        return {name: pair.front for name, pair in self.pairs.items()}

    def configurations(self) -> dict[str, list[str]]:
        texts = {name: pair.configuration.expandtabs() for name, pair in self.pairs.items()}
        return {name: [*map(visible, text.splitlines())] for name, text in texts.items() if text}

    def tables(self, run: Run, findings: Sequence[Finding]) -> Iterator[tuple[str, Table]]:
        rows: dict[str, list[str]] = {}
        for name, pair in self.pairs.items():
            rows.setdefault(pair.proxy, [pair.proxy]).append(self._cell(run, findings, name))
        yield "Matrix", [["Proxy", *self.chain.apps], *rows.values()]
        if self.limits:
            yield "Limits", [["Chain", "Hop", "Longest target", "Status beyond"], *self._limits()]

    def _cell(self, run: Run, findings: Sequence[Finding], name: str) -> str:
        apart = differing(run, "any", self.pairs[name].front, name)
        text = f"{counted(apart, 'target')} read differently"
        if not self.pairs[name].guarded:
            return text
        bypasses = (one for f in findings if f.kind == "bypass" for one in f.behaviours)
        found = [*dict.fromkeys(quoted(one.case.input) for one in bypasses if one.parser == name)]
        targets = listed(found)
        return f"{'bypassed by ' + targets if targets else 'no bypass'}; {text}"

    def _limits(self) -> Iterator[list[str]]:
        for name, found in self.limits.items():
            proxy = self.pairs[name].proxy
            labels = {"proxy": proxy, "app": name.removeprefix(f"{proxy}>"), "chain": "budget"}
            for hop, label in labels.items():
                if (one := found.get(hop)) and one["longest"] is None:
                    yield [name, label, "no limit found", "n/a"]
                elif one:
                    yield [
                        name,
                        label,
                        f"{one['longest']:,} bytes",
                        str(one["status"] or "no answer"),
                    ]
