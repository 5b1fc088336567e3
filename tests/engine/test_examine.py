import json
import math

from urlrift.agreement.question import Agreement
from urlrift.engine.bench import Bench, Setup
from urlrift.engine.examine import examine
from urlrift.engine.work import Batch, Ground
from urlrift.model import Case
from urlrift.parsers.catalogue import resolve_panel


def test_input_whose_triage_runs_out_of_time_is_logged(fake, monkeypatch):
    specs = tuple(resolve_panel([fake("raises"), "urllib"]))
    bench = Bench(Setup(specs, quarantined=frozenset({0})))
    read = bench.panel.read

    def last_read(*args, **options):
        readings = read(*args, **options)
        bench.panel.pace.cutoff = -math.inf
        return readings

    monkeypatch.setattr(bench.panel, "read", last_read)
    outcome = examine(Agreement(), Ground(), bench, Batch([Case("http://a.example/ab!cd?k=1")] * 3))
    bench.panel.close()
    assert (outcome.inputs, outcome.unplaced) == (1, {"medium": 1})
    assert [json.loads(line)["findings"] for line in outcome.log] == [[]]
