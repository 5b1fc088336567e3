"""From the options of `chain` to a finished run folder."""

import secrets
from pathlib import Path

from urlrift.campaign.bench import Bench
from urlrift.campaign.engine import Budget, Search
from urlrift.campaign.events import Listener
from urlrift.campaign.loop import conduct
from urlrift.campaign.tally import Tally
from urlrift.chain import targets
from urlrift.chain.plan import Plan, front, name_of
from urlrift.chain.pool import ChainPool
from urlrift.chain.replay import scripts
from urlrift.chain.rig import rig_of
from urlrift.chain.search import ChainEngine, inspect
from urlrift.chain.stack import Pair
from urlrift.chain.stack.chain import EXAMPLE_PORT
from urlrift.model import Json
from urlrift.report.publish import publish
from urlrift.store.run_folder import Run, RunFolder, environment

DEFAULT_MUTANTS = 1000


def _describe(bench: Bench, _: None) -> Json:
    return {
        name_of(pair): {
            "proxy": pair.proxy,
            "front": front(pair.proxy),
            "guarded": bool(pair.deny),
            "port": EXAMPLE_PORT,
            "configuration": chain.configuration(),
        }
        for pair, chain in rig_of(bench).chains.items()
    }


def _measure(bench: Bench, pair: Pair) -> Json:
    return rig_of(bench).chains[pair].limits()


def run_chain(
    plan: Plan,
    budget: Budget | None = None,
    seed: int | None = None,
    limits: bool = False,
    out: Path | None = None,
    listen: Listener = lambda _: None,
) -> RunFolder:
    RunFolder.check_free(out)
    seed = secrets.randbelow(10**6) if seed is None else seed
    budget = budget or Budget(runs=len(targets.sweep(plan.deny)) + DEFAULT_MUTANTS)
    run = Run("chain", seed, environment=environment())
    with ChainPool(plan, listen) as pool:
        run.parsers = {parser.name: parser.version for parser in pool.parsers}
        run.settings = {"chain": plan._asdict(), "pairs": pool.call(_describe, None)}
        if limits:
            measured = pool.map(_measure, plan.pairs)
            run.settings["limits"] = dict(zip(map(name_of, plan.pairs), measured, strict=True))
        folder = RunFolder.create(out, run.command)
        engine = ChainEngine(Search(seed, budget), plan.deny, listen)
        conduct(engine, pool, Tally(run), folder, listen, inspect)
    publish(folder, scripts)
    return folder
