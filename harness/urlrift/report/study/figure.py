"""`--format svg`: the heat map in the order of the family tree, sized for a printed page.

Every length is in points, from the top left. The shades differ in lightness, so they survive grey.
"""

import io
import re
import textwrap
import warnings
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

from urlrift.engine.results import Results
from urlrift.model import REFERENCES, URL_COMPONENTS
from urlrift.report.study.kinship import Kinship, difference, kinship, uncompared
from urlrift.store.run import Run
from urlrift.text import clipped, counted

_WIDTH, _MARGIN = 510, 4  # 180 mm, the width of two columns
_TREE, _FAMILY_COLUMN, _GUTTER = 84, 13, 5
_LARGEST_CELL, _LEAST_NAMED_COLUMN, _LEAST_NUMBERED_CELL = 30, 6, 19
_LEAST_FONT, _FONT_ROOM = 5, 350  # journals take no smaller type; the names share that much height
_SMALL, _LINE = 6.5, 8.5
_INK, _DARK, _LIGHT = "#111111", 0.98, 0.12  # the last two are places in the colour map
_SETTINGS = {"svg.fonttype": "none", "svg.hashsalt": "urlrift", "text.parse_math": False}

_PATH = re.compile(r'<path d="[^"]*"')
_NEEDLESS = re.compile(r"(?<=\.\d\d)\d+|\n")  # a hundredth of a point is precise enough

Line = Sequence[tuple[float, float]]


def _percent(share: float) -> str:
    return f"{share * 100:.6f}".rstrip("0").rstrip(".") + "%"


def _in_cell(share: float) -> str:
    """Rounding never turns some into none, or most into all."""
    if 0 < share < 0.001 or 0.995 <= share < 1:
        return "<0.1" if share < 0.5 else ">99"
    return f"{share * 100:.1f}" if 0 < share < 0.0995 else f"{share * 100:.0f}"


def _box(x: float, y: float, width: float, height: float) -> Line:
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height), (x, y)]


def _cross(x: float, y: float, width: float, height: float) -> list[Line]:
    return [[(x, y), (x + width, y + height)], [(x + width, y), (x, y + height)]]


def _weight(name: str) -> str:
    return "bold" if name in REFERENCES else "normal"


def _label(name: str, lacks: set[str], run: Run) -> str:
    given = [one for one in URL_COMPONENTS if one not in run.lacking.get(name, ())]
    if not lacks or len(given) > 2:
        return clipped(name, 42) + " †" * bool(lacks)
    return f"{clipped(name, 42)} ({', '.join(given) or 'validator'}) †"


def _caption(run: Run, tree: Kinship) -> str:
    sentences = [
        "Columns are in the order of the rows.",
        f"Each pair is compared on those of {counted(run.inputs, 'input')} that both read.",
    ]
    if tree.branches:
        sentences.append(
            "The tree is by average linkage; the dotted line cuts off the numbered families."
        )
    if any(uncompared(run).values()):
        sentences.append("† Lacks some components, and is compared on the others alone.")
    if tree.apart and tree.leaves:
        sentences.append("Rows below the gap were compared on too little to place in the tree.")
    if not run.complete:
        sentences.append("The run did not finish.")
    return " ".join(sentences)


class _Drawing:
    def __init__(self, run: Run, tree: Kinship) -> None:
        from matplotlib import colormaps, figure, ticker

        self._run, self._tree, self._names = run, tree, [*tree.leaves, *tree.apart]
        count, lacks = len(self._names), uncompared(run)
        self._labels = [_label(name, lacks[name], run) for name in self._names]
        self._shares = {
            (i, j): 0 if i == j else difference(run, a, b)
            for (i, a), (j, b) in product(enumerate(self._names), repeat=2)
        }
        most = max(share or 0 for share in self._shares.values()) or 0.01
        steps = ticker.MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(0, most)
        self._steps = [round(float(step), 12) for step in steps]
        fall = (_DARK - _LIGHT) / (len(steps) - 2)
        self._shades = [colormaps["Blues"](_DARK - fall * n) for n in range(len(steps) - 1)]

        self._font = min(8, max(_LEAST_FONT, _FONT_ROOM / count))
        longest = max(map(self._length, self._names, self._labels)) + 4
        self._left = _MARGIN + _TREE + _FAMILY_COLUMN
        room = max(_WIDTH - self._left - longest - _GUTTER - _MARGIN, _WIDTH / 3)
        self._column = min(_LARGEST_CELL, room / count)
        self._row = max(self._column, self._font / 0.92)
        self._names_columns = self._column >= _LEAST_NAMED_COLUMN
        self._top = _MARGIN + max(longest * self._names_columns, 20)
        self._bottom, self._right = (
            self._y(count - 1) + self._row,
            self._x(count - 1) + self._column,
        )
        width = max(self._right + longest + _MARGIN, 390)
        self._caption = textwrap.wrap(_caption(run, tree), int(width / (_SMALL * 0.56)))
        height = self._bottom + 40 + _LINE * len(self._caption)
        self.figure = figure.Figure((width / 72, height / 72))
        self._axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
        self._axes.set_axis_off()

    def _length(self, name: str, label: str) -> float:
        from matplotlib import font_manager, textpath

        font = font_manager.FontProperties(size=self._font, weight=_weight(name))
        return 1.04 * textpath.text_to_path.get_text_width_height_descent(label, font, False)[0]

    def _gap_before(self, place: float) -> float:
        return _GUTTER * (0 < len(self._tree.leaves) <= place)

    def _x(self, place: float) -> float:
        return self._left + place * self._column + self._gap_before(place)

    def _y(self, place: float) -> float:
        return self._top + place * self._row + self._gap_before(place)

    def _text(self, x: float, y: float, text: str, size: float = _SMALL, **style: Any) -> None:
        """Halfway up the text is at `y`, whatever letters it has."""
        style = {"color": _INK, "va": "center_baseline", "rotation_mode": "anchor"} | style
        self._axes.text(x, y, text, size=size, **style)

    def _lines(self, lines: Iterable[Line], fill: Any = "none", **style: Any) -> None:
        """As one path, which keeps ten thousand cells small and leaves no seams between them."""
        from matplotlib import patches, path

        whole = path.Path.make_compound_path(*(path.Path(line) for line in lines))
        style = {"edgecolor": _INK if fill == "none" else "none", "linewidth": 0.5} | style
        self._axes.add_artist(patches.PathPatch(whole, facecolor=fill, clip_on=False, **style))

    def cells(self) -> None:
        boxes: defaultdict[int, list[Line]] = defaultdict(list)
        crosses: list[Line] = []
        before = None
        for (i, j), share in self._shares.items():
            x, y = self._x(j), self._y(i)
            if share is None:
                crosses += _cross(x, y, self._column, self._row)
                continue
            shade = min(bisect_right(self._steps, share), len(self._shades)) - 1
            start = x
            if before == (i, j - 1, shade) and j != len(
                self._tree.leaves
            ):  # one longer box will do
                start = boxes[shade].pop()[0][0]
            boxes[shade].append(_box(start, y, x - start + self._column, self._row))
            before = i, j, shade
            if self._column >= _LEAST_NUMBERED_CELL and i != j:
                colour = "white" if shade < (len(self._shades) - 1) / 2 else _INK
                middle = x + self._column / 2, y + self._row / 2
                self._text(*middle, _in_cell(share), 7, ha="center", color=colour)
        for shade in sorted(boxes):
            self._lines(boxes[shade], self._shades[shade], gid=f"shade-{shade}")
        if crosses:
            self._lines(crosses, linewidth=0.3, gid="never-compared")

    def names(self) -> None:
        for place, (name, label) in enumerate(zip(self._names, self._labels, strict=True)):
            weight = _weight(name)
            self._text(
                self._right + 3, self._y(place) + self._row / 2, label, self._font, weight=weight
            )
            if self._names_columns:
                x, size = self._x(place) + self._column / 2, min(self._font, self._column * 0.92)
                self._text(x, self._top - 3, label, size, weight=weight, rotation=90)

    def tree(self) -> None:
        if not (branches := self._tree.branches):
            return
        root = max(distance for branch in branches for distance, _ in branch)

        def x(distance: float) -> float:
            return _MARGIN + _TREE - (_TREE - 10) * distance / (root or 1)

        self._lines(
            ([(x(d), self._y(place) + self._row / 2) for d, place in one] for one in branches),
            gid="tree",
        )
        axis, end = self._top - 4, self._y(len(self._tree.leaves) - 1) + self._row
        ticks = [step for step in self._steps if step <= root]
        ticks = ticks[:: 1 + len(ticks) // 4]
        marks = ([(x(tick), axis), (x(tick), axis - 2)] for tick in ticks)
        self._lines([[(x(root), axis), (x(0), axis)], *marks])
        for tick in ticks:
            self._text(x(tick), axis - 7, _percent(tick), 6, ha="center")
        self._lines([[(x(self._tree.cut), axis), (x(self._tree.cut), end)]], linestyle=":")

    def families(self) -> None:
        for number, members, _ in self._tree.families:
            first, size = self._names.index(members[0]), len(members)
            x, y, width, height = (
                self._x(first),
                self._y(first),
                size * self._column,
                size * self._row,
            )
            self._lines([[(self._left - 2, y + 1), (self._left - 2, y + height - 1)]], linewidth=1)
            self._text(self._left - 8, y + height / 2, str(number), ha="center", weight="bold")
            if not self._names_columns:
                self._lines(
                    [[(x + 0.5, self._top - 2), (x + width - 0.5, self._top - 2)]], linewidth=1
                )
                level = self._top - 7 - 6 * (width < 9 and number % 2)  # or narrow ones would touch
                self._text(x + width / 2, level, str(number), 6, ha="center", weight="bold")

    def legend(self) -> None:
        y, swatch = self._bottom + 10, 24
        self._text(self._left - 6, y + 4, "Inputs read differently", ha="right")
        for n, shade in enumerate(self._shades):
            self._lines([_box(self._left + n * swatch, y, swatch, 8)], shade)
        for n, step in enumerate(self._steps):
            self._text(self._left + n * swatch, y + 14, _percent(step), 6, ha="center")
        if None in self._shares.values():
            x = self._left + swatch * len(self._steps)
            self._lines([_box(x, y, 8, 8), *_cross(x, y, 8, 8)], linewidth=0.3)
            self._text(x + 11, y + 4, "never compared")
        for n, line in enumerate(self._caption):
            self._text(_MARGIN, y + 27 + n * _LINE, line)


def draw(run: Run, tree: Kinship) -> str:
    """The `svg` element alone, which a page can hold as it is."""
    import matplotlib.style

    text = io.StringIO()
    # The user's own matplotlibrc must not change the bytes.
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's fonts draw the text
        drawing = _Drawing(run, tree)
        for step in (drawing.cells, drawing.names, drawing.tree, drawing.families, drawing.legend):
            step()
        about = {"Title": "How often each two parsers differ", "Creator": "urlrift", "Date": None}
        drawing.figure.savefig(text, format="svg", metadata=about)
    element = "<svg" + text.getvalue().partition("<svg")[2]
    return _PATH.sub(lambda path: _NEEDLESS.sub("", path[0]), element)


def export(results: Results) -> bytes:
    return draw(results.run, kinship(results.run)).encode()
