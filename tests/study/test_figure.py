"""The family tree, and its picture."""

import re
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import pytest

from urlrift.errors import UsageError
from urlrift.report.formats import export
from urlrift.report.study import figure
from urlrift.report.study.kinship import kinship
from urlrift.store.run import Run

SVG = "{http://www.w3.org/2000/svg}"


def on_a_line(places, **fields):
    """A run of 1,000 inputs, in which two parsers differ on as many as lie between their places."""
    run = Run("fuzz", parsers=dict.fromkeys(places, ""), inputs=1000, complete=True, **fields)
    for a, b in combinations(places, 2):
        run.compared.setdefault(a, {})[b] = 1000
        run.differing.setdefault("any", {}).setdefault(a, {})[b] = abs(places[a] - places[b])
    return run


def drawn(run):
    return ElementTree.fromstring(figure.draw(run, kinship(run)))


def texts(picture):
    return [one.text for one in picture.iter(f"{SVG}text")]


def test_relatives_stand_together_whatever_the_order_of_the_panel():
    places = {"a": 0, "x": 500, "b": 10, "lone": 950, "y": 520, "c": 25}
    tree = kinship(on_a_line(places))
    in_order = sorted(places, key=places.get)
    assert tree.leaves in (in_order, in_order[::-1])
    assert {frozenset(one.members) for one in tree.families} == {frozenset("abc"), frozenset("xy")}
    assert "b" in [one.typical for one in tree.families]
    assert kinship(on_a_line(dict(reversed(places.items())))) == tree


def test_a_validator_and_a_host_alone_are_nobody_s_relatives(scored):
    tree = kinship(scored.run)
    assert tree.apart == ["partial.py:host_only", "partial.py:is_web"] and len(tree.leaves) == 5
    labels = texts(ElementTree.fromstring(export(scored, "svg")))
    assert {"partial.py:host_only (host) †", "partial.py:is_web (validator) †"} <= set(labels)


def test_a_missing_component_is_not_taken_for_agreement():
    run = on_a_line({"a": 0, "b": 300, "c": 310, "short": 0}, lacking={"short": ["fragment"]})
    run.differing["fragment"] = {"a": {"b": 300, "c": 300}}
    tree = kinship(run)
    assert "short" in tree.leaves and [set(one.members) for one in tree.families] == [{"b", "c"}]


def test_a_pair_that_was_never_compared_is_crossed_out_and_no_family():
    run = on_a_line({"a": 0, "b": 0, "c": 400, "d": 800, "mute": 0})
    assert drawn(run).find(".//*[@id='never-compared']") is None
    run.compared["a"]["b"] = 0
    for row in run.compared.values():
        row["mute"] = 0
    tree, picture = kinship(run), drawn(run)
    assert (tree.families, tree.apart) == ([], ["mute"])
    strokes = picture.find(".//*[@id='never-compared']/*").get("d").count("M")
    assert strokes == 2 * 2 * 5 and "never compared" in texts(picture)


def test_each_cell_has_the_shade_of_its_pair():
    places = {"a": 0, "b": 20, "c": 150, "d": 420, "e": 790}
    run = on_a_line(places)
    order, found = kinship(run).leaves, {}
    boxes = [
        (int(group.get("id")[6:]), [float(n) for n in re.findall(r"[\d.]+", box)])
        for group in drawn(run).iter(f"{SVG}g")
        if group.get("id", "").startswith("shade-")
        for box in group[0].get("d").split("M")[1:]
    ]
    left, top = (min(box[axis] for _, box in boxes) for axis in (0, 1))
    for shade, (x, y, end, _, _, below, *_) in boxes:
        for column in range(round((x - left) / (below - y)), round((end - left) / (below - y))):
            found[order[round((y - top) / (below - y))], order[column]] = shade
    assert found == {(a, b): abs(places[a] - places[b]) // 100 for a in places for b in places}


def test_names_stay_text_and_the_bytes_stay_the_same():
    names = {"$x_1$": 0, "$\\frac{": 1, "</text><script>": 50, "中\0\ud800": 90}
    run = on_a_line(names)
    first = figure.draw(run, kinship(run))
    assert {*list(names)[:3], "中\\u{0}\\u{D800}"} <= set(texts(ElementTree.fromstring(first)))
    with matplotlib.rc_context({"font.family": "serif", "svg.fonttype": "path"}):
        assert figure.draw(run, kinship(run)) == first


def test_parsers_that_always_agree_are_one_family():
    run = on_a_line({"a": 0, "b": 0})
    assert len(kinship(run).families[0].members) == 2 and "0" in texts(drawn(run))


def test_a_wide_panel_fits_a_page_in_type_of_five_points():
    picture = drawn(on_a_line({f"parser-number-{n}": n * n // 15 for n in range(115)}))
    width, height = (float(picture.get(side).removesuffix("pt")) for side in ("width", "height"))
    assert width <= 511 and height <= 720  # 180 by 254 mm
    labels = [one for one in picture.iter(f"{SVG}text") if one.text.startswith("parser-number")]
    assert len(labels) == 115 and all("font-size: 5" in one.get("style") for one in labels)


def test_a_run_without_pairs_says_why(scored):
    with pytest.raises(UsageError, match="counts no pairs"):
        export(scored._replace(run=replace(scored.run, compared={})), "svg")
