"""Works a lesson's figures out again, apart from the player, from only what the page is sent and draws.

It knows the public routes, and no more. A text that quotes another sentence than the selected one, or a run
or a question of its own, cannot be worked out here, and so fails.
"""

import json
import math
import re
from functools import cached_property
from html import unescape
from typing import NamedTuple

import numpy as np
import yaml
from jinja2 import Environment, StrictUndefined

from app.lessons.files import BUILT_IN

LESSONS = {path.stem[3:]: yaml.safe_load(path.read_bytes()) for path in sorted(BUILT_IN.glob("*.yaml"))}


class Drawn(float):
    """A number as the page got it. One that is worked out from such numbers is a plain float again."""


class Rounded(NamedTuple):
    figure: object
    digits: int


class Rows:
    """A tensor of which one sentence is drawn."""

    def __init__(self, rows, selected):
        self.rows, self.selected = rows, selected

    def __getitem__(self, row):
        assert row == self.selected, f"Sentence {row} is quoted, and {self.selected} is drawn."
        return self.rows[row]

    def __array__(self, dtype=None, copy=None):
        assert len(self.rows) == 1, "Every sentence is quoted, and one is drawn."
        return np.array(self.rows, dtype)


class Screen:
    """`post(route, body)` asks the API. `question` is the body that the open question is asked with."""

    def __init__(self, post, state, show, question, mark=Drawn):
        self._post, self._question, self._mark = post, question, mark
        self.request, self._tool = state["request"], state["view"].get("tool")
        self._shows_all_rows = "batch" in show or self._tool == "units"
        self._selected = state["view"].get("row", 0)

    def _get(self, route, body):
        return json.loads(self._post(route, body), parse_float=self._mark)

    def _tensor(self, kind, name):
        return self._get("trace", self.request | {"include": [f"{kind}.{name}"]})[kind][name]

    def _of_row(self, rows):
        return rows if self._shows_all_rows else Rows(rows, self.row)

    @cached_property
    def _trace(self):
        return self._get("trace", self.request | {"include": []})

    @property
    def row(self):
        return min(self._selected, len(self._trace["mask"]) - 1)

    @cached_property
    def reply(self):
        return self._get(self._tool, self._question())

    def ask(self, route, **fields):
        return self._get(route, self.request | fields)

    def __getattr__(self, name):
        if name in ("tokens", "ids", "mask", "predictions", "step_losses"):
            return self._of_row(self._trace[name])
        if name in ("loss", "parameters"):
            return self._trace[name]
        raise AttributeError(name)

    @property
    def final(self):
        return {name: self._of_row(rows) for name, rows in self._trace["final"].items()}

    @cached_property
    def backtest(self):
        return self._get(f"models/{self.request['model']['id']}/inputs", None)["backtest"]["score"]

    def value(self, name):
        return self._of_row(self._tensor("values", name))

    def gradient(self, name):
        return self._of_row(self._tensor("gradients", name))

    def weight(self, name):
        return self._tensor("weights", name)

    def shape(self, name):
        return list(np.shape(self._tensor("values", name)))


def undone(state, do, start):
    """The learner's state with the step's experiment taken back."""
    if "model" in do:
        return start
    request, view = json.loads(json.dumps([state["request"], state["view"]]))
    for path in [*do.get("change", ()), *(["edits"] if "edit" in do else [])]:
        *section, name = path.split(".")
        yours = request.setdefault(section[0], {}) if section else request
        first = start["request"].get(section[0], {}) if section else start["request"]
        yours.pop(name, None)
        yours |= {name: first[name]} if name in first else {}
    for name in do.get("options", ()):
        view["options"][name] = start["view"].get("options", {}).get(name)
    return {"request": request, "view": view}


def scanned(keep, add):
    """After round r, each step has been run from zero over the 2 ** r steps that end in it."""

    def from_zero(start, stop):
        h = 0
        for at in range(max(0, start), stop):
            h = np.multiply(keep[at], h) + add[at]
        return h.tolist()

    rounds = range(math.ceil(math.log2(len(add))) + 1)
    return [[from_zero(at + 1 - 2**each, at + 1) for at in range(len(add))] for each in rounds]


def attended(queries, keys, guard):
    scores = [[np.dot(q, k) * (s <= t) for s, k in enumerate(keys)] for t, q in enumerate(queries)]
    return [[float(score / (sum(row) + guard)) for score in row] for row in scores]


def figures_of(text, now, before=None):
    found = []
    jinja = Environment(undefined=StrictUndefined, finalize=lambda figure: found.append(figure) or "")
    jinja.globals |= {
        "largest": lambda a: float(np.max(np.abs(a))),
        "gap": lambda a, b: float(np.max(np.abs(np.subtract(a, b)))),
        "length": lambda a: math.hypot(*a),
        "size": np.size,
        "zeros": lambda a: [at for at, entry in enumerate(a) if entry == 0],
        "column": lambda a, at: np.array(a)[..., at].tolist() if np.ndim(a) > 2 else [row[at] for row in a],
        "differing": lambda a, b: int(np.not_equal(a, b).sum()),
        "product": lambda a, b: np.dot(a, b).tolist(),
        "scan": scanned,
        "attention": attended,
    }
    jinja.filters |= {
        "digits": Rounded,
        "percent": lambda share: f"{round(100 * share)}%",
        "by": lambda shape: "×".join(map(str, shape)),
    }
    # Jinja would hand `finalize` a constant at compile time, out of turn.
    jinja.optimized = False
    words = re.sub(r"\(#[^)]*\)", "", text)
    jinja.from_string(words).render(now=now, before=before, row=now.row, request=now.request)
    return found


def figures_in(html):
    return [unescape(figure) for figure in re.findall(r"(?s)<data[^>]*>(.*?)</data>", html)]


def is_written_as(figure, text, digits=3):
    if isinstance(figure, Rounded):
        return is_written_as(figure.figure, text, figure.digits)
    if isinstance(figure, list):
        entries = text.strip("[]").split(", ")
        pairs = zip(figure, entries, strict=False)
        return len(entries) == len(figure) and all(is_written_as(*pair, digits) for pair in pairs)
    if isinstance(figure, str):
        return text == figure
    last_digit = 10 ** (math.floor(math.log10(abs(figure))) + 1 - digits) if figure else 0
    allowed = 0.501 * last_digit if isinstance(figure, float) else 0
    return abs(float(text.replace(",", "").replace("−", "-")) - figure) <= allowed


def drawn_among(figures):
    for figure in figures:
        if isinstance(figure, Rounded):
            yield from drawn_among([figure.figure])
        elif isinstance(figure, list):
            yield from drawn_among(figure)
        elif isinstance(figure, Drawn):
            yield figure


def assert_figures(text, shown, now, before=None, outdated=()):
    """Gives the numbers that the text quotes straight from the run."""
    if len(outdated) == len(shown):
        return []
    expected = figures_of(text, now, before)
    assert len(expected) == len(shown), (expected, shown)
    kept = [pair for at, pair in enumerate(zip(expected, shown, strict=True)) if at not in outdated]
    for figure, written in kept:
        assert is_written_as(figure, written), (figure, written)
    return list(drawn_among(figure for figure, _ in kept))
