"""For every step, the learner makes the experiment, changes each control, and selects each sentence.

Every figure then equals that of the run on screen, or there is no result and the reply says why.
tests/browser/test_lesson_walk.py does the same with the page's own controls.
"""

import json
from functools import cache

import httpx
import pytest

from app.lessons.options import asked_by_the_page
from app.lessons.schema import changed
from app.parts import OPTIONS
from scripts.live_server import serving
from tests.lesson_oracle import LESSONS, Screen, assert_figures, figures_in, undone
from tests.support import sample

PANELS = {"batch", "network", "state", "gradient", "output", "inspector", "sentences", "trained", "card"}
SETTINGS = {
    "initial_state": [{"rnn0.h": -0.5}],
    "batch.max_len": [None, 2, 7],
    "batch.padding": ["pre", "post"],
    "batch.truncating": ["pre", "post"],
    "loss.chunk": [2, 4],
    "model.attention": ["additive"],
    "model.cell": ["rnn", "gru"],
    "model.dropout": [0.1, 0.9],
    "model.layers": [2, 4],
    "model.mask": [False],
    "model.readout": ["last_step"],
    "model.recurrent_dropout": [0.1, 0.9],
    "model.units": [2, 6, 32],
    "stateful": [True],
    "teacher_forcing": [True],
    "training": [True],
}
CHOICES = {name: [] for name in OPTIONS["states"]} | {
    "activation": ["relu"],
    "bias": [-2, 2, 8],
    "clip": [0, 5],
    "features": [50],
    "framework": ["keras", "pytorch"],
    "lane": [],
    "head": [],
    "length": [4, 20],
    "names": ["page", "keras", "pytorch"],
    "paint": ["rnn0.c"],
    "rate": [0.001, 3],
    "resetAfter": [True, False],
    "scale": [0.5, 2, 8],
    "sequences": [True, False],
    "show": ["flow"],
    "shown": ["lengths"],
    "state": [True, False],
    "steps": [20, 200],
    "temperature": [0, 2],
    "tensor": [],
    "threshold": [0.7],
    "topK": [2],
    "topP": [0.5],
    "unit": [1, 2, 99],
    "units": [1, 64],
    "weight": ["rnn0.b"],
    "width": [1, 5],
}


@pytest.fixture(scope="module")
def api():
    with serving() as port, httpx.Client(base_url=f"http://127.0.0.1:{port}/api/v1/", timeout=60) as client:
        yield client


def other_requests(request, show, tool):
    if "equations" in show:
        own = request["model"]["equations"]
        for text in (own.replace(" ", "") + "  # the same", own.replace("tanh", "relu")):
            yield changed(request, {"model.equations": text})
    for path in set(show) - PANELS - {"equations"}:
        yield from (changed(request, {path: value}) for value in SETTINGS[path])
    if "sentences" in show and "texts" in request:
        first = request["texts"][0]
        for texts in ([first, first[:-2]], [first[1:], first], [f"{first} {first}"]):
            answers = request.get("target_texts") and request["target_texts"] * len(texts)
            yield changed(request, {"texts": texts, "target_texts": answers, "targets": None})
    if "trained" in show:
        yield {"model": {"id": "brackets"}, "texts": ["(x)", "(("]}
    if tool in ("what-if", "units") or "inspector" in show:
        yield request | {"edits": [*request.get("edits", ()), {"tensor": "rnn0.W_x", "scale": 2}]}
    if tool == "descent":
        yield from (request | {"edits": [{"steps": 3, "learning_rate": rate}]} for rate in (0.01, 30))


def strayings(step):
    request, view = step["end"]["request"], step["end"]["view"]
    tool = view.get("tool", "")
    for each in [request, *other_requests(request, step["show"], tool)]:
        for row in range(min(3, len(each.get("inputs") or each["texts"]))):
            yield {"request": each, "view": view | {"row": row}}
    for name in OPTIONS.get(tool, ()):
        for value in CHOICES[name] if (tool, name) != ("bptt", "state") else ():
            yield {"request": request, "view": view | {"options": view.get("options", {}) | {name: value}}}
    for key in ("folded", "difference", "wholeBatch"):
        yield {"request": request, "view": view | {key: not view.get(key)}}


@pytest.mark.parametrize("name", sample(LESSONS, 5))
def test_every_figure_is_of_the_run_on_screen_or_there_is_no_result(api, name):
    @cache
    def fetched(route, body):
        reply = api.get(route) if body == "null" else api.post(route, json=json.loads(body))
        assert reply.is_success, reply.text
        return reply.text

    def screen(state, show):
        def question():
            return asked_by_the_page(state["request"], state["view"], state["view"].get("row", 0))

        return Screen(lambda route, body: fetched(route, json.dumps(body)), state, show, question)

    for number, step in enumerate(api.get(f"lessons/{name}").json()["steps"]):
        written, results = LESSONS[name]["steps"][number], 0
        for state in strayings(step):
            outcome = json.loads(fetched(f"lessons/{name}/steps/{number}", json.dumps(state)))
            now = screen(state, step["show"])
            assert_figures(written["say"], figures_in(step["say"]), now, outdated=outcome["outdated"])
            if outcome["done"]:
                before = screen(undone(state, written.get("do", {}), step["start"]), step["show"])
                assert_figures(written["reveal"], figures_in(outcome["reveal"]), now, before)
                results += 1
            else:
                assert outcome["reveal"] == ""
                assert outcome["differences"] or not outcome["tried"], state
        assert results, f"Step {number + 1} never had a result."
