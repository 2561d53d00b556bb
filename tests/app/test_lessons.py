"""The built-in lessons against the API, and a teacher's own files."""

import re

import pytest
import yaml

from app.lessons.files import BUILT_IN
from app.main import create_app

pytestmark = pytest.mark.anyio

FILES = {path.stem[3:]: path for path in sorted(BUILT_IN.glob("*.yaml"))}
LESSONS = "/api/v1/lessons"
OWN = """\
title: Mine
terms: {width: How many numbers.}
steps:
  - start:
      request: {texts: [a b]}
    show: [state, model.units]
    say: |
      Look at [H](#values/rnn0.h).
      Its [width](?) is {{ now.shape("rnn0.h")[2] }}.
    predict:
      question: More?
      options: [1, 2]
      answer: 2
    try: Set it to 8.
    do: {change: {model.units: 8}}
    claim: now.parameters > start.parameters
    reveal: It read {{ now.tokens[0][0] }}.
"""


@pytest.fixture
def app(tmp_path, monkeypatch):
    monkeypatch.setenv("RNN_LENS_LESSONS", str(tmp_path))
    return create_app()


async def test_every_lesson_is_listed_and_12_are_the_tour(client):
    listed = (await client.get(LESSONS)).json()["lessons"]
    assert [lesson["name"] for lesson in listed] == list(FILES)
    assert [at for at, lesson in enumerate(listed) if lesson["tour"]] == [*range(9), 11, 13, 15]


@pytest.mark.parametrize("name", FILES)
async def test_each_claim_holds_after_its_experiment_and_not_before(client, name):
    reply = await client.get(f"{LESSONS}/{name}")
    assert reply.is_success, reply.text
    written = yaml.safe_load(FILES[name].read_bytes())["steps"]
    for number, step in enumerate(reply.json()["steps"]):
        assert written[number].keys() >= {"free", "claim", "reveal"}
        assert "predict" in written[number] or name == "first-minute"
        before, after = [
            (await client.post(f"{LESSONS}/{name}/steps/{number}", json=step[at])).json()
            for at in ("start", "end")
        ]
        assert (before["done"], after["done"]) == (step["task"] is None, True)
        assert "<data>" in after["reveal"]

        tensors = (
            await client.post(
                "/api/v1/trace", json=step["end"]["request"] | {"include": ["*"], "slices": {"*": [0]}}
            )
        ).json()
        tensors["values"]["step_losses"] = tensors["step_losses"]
        for target in re.findall(
            r'data-points="(.+?)"', step["say"] + (step["task"] or "") + after["reveal"]
        ):
            kind, _, tensor = target.partition("/")
            if kind != "option":
                assert (
                    tensor.split("/")[0] in tensors[kind]
                    if tensor
                    else kind in [*step["show"], "player", "investigate"]
                )


@pytest.mark.parametrize("name", FILES)
def test_no_figure_in_an_answer_is_typed(name):
    for step in yaml.safe_load(FILES[name].read_bytes())["steps"]:
        words = re.sub(r"\{[{%].*?[%}]\}|\(#.*?\)|`.*?`|LSTM\(256\)", "", step["reveal"], flags=re.DOTALL)
        assert not re.search("[0-9]", words), words


async def test_a_teachers_lesson_is_listed_and_what_a_learner_types_stays_text(client, tmp_path):
    (tmp_path / "20 My Lesson.yml").write_bytes(b"\xef\xbb\xbf" + OWN.replace("\n", "\r\n").encode())
    assert 'href="learn/my-lesson"' in (await client.get("/learn")).text
    [step] = (await client.get(f"{LESSONS}/my-lesson")).json()["steps"]
    assert (
        '<dfn tabindex="0" data-definition="How many numbers.">width</dfn> is <data>4</data>' in step["say"]
    )
    typed = {"texts": [["<b>*{{7*7}}*[x](#batch)"]], "model": {"units": 8}}
    outcome = (await client.post(f"{LESSONS}/my-lesson/steps/0", json={"request": typed})).json()
    assert outcome["reveal"] == "<p>It read <data>&lt;b&gt;*{{7*7}}*[x](#batch)</data>.</p>\n"


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("    try:", "\ttry:", 14, "not YAML"),
        ("    say:", "    says:", 7, "no such field"),
        ("answer: 2", "answer: 3", 10, "from 1 to 2"),
        ("model.units]", "model.unit]", 6, "no part"),
        ("texts:", "text:", 4, "text"),
        ('shape("rnn0.h")', 'shape("h")', 9, "no tensor"),
        ("[2] }}", "[2] }", 9, "unexpected"),
        ("[width]", "[height]", 7, "no definition"),
        ("#values/rnn0.h", "#nowhere", 7, "#nowhere"),
        ("> start", "< start", 16, "claim is false"),
        ("now.tokens", "now.words", 17, "words"),
        ("now.tokens[0][0]", "now._models", 17, "unsafe"),
        ("    try:", "    say: Again.\n    try:", 14, "twice"),
        ("{change: {model.units: 8}}", "{view: {foldd: true}}", 15, "only these fields"),
        ("#values/rnn0.h", "#values/rnn0.H", 7, "no tensor"),
        ("#values/rnn0.h", "#model.cell", 7, "hides"),
        ("now.tokens[0][0]", "now.weight", 17, "function"),
        ("answer: 2", "answer: Yes", 13, "not one of the options"),
        ("#values/rnn0.h", "#values/rnn0.h/0,2", 7, "1×2×4"),
        ("#values/rnn0.h", "#values/rnn0.h/0,0,0,0", 7, "1×2×4"),
        ("#values/rnn0.h", "#weights/rnn0.h", 7, "no tensor"),
        ("#values/rnn0.h", "#option/units", 7, "options are: none"),
        ("#values/rnn0.h", "#investigate", 7, "no question is open"),
        ("    claim:", "    free: [model.unit]\n    claim:", 16, "no part"),
        ("now.tokens[0][0]", "now.reply", 17, "only while"),
        ("Mine", "Caf\udce9", 1, "UTF-8"),
    ],
)
async def test_a_mistake_is_reported_with_its_line_and_hides_no_other_lesson(
    client, tmp_path, old, new, line, cause
):
    (tmp_path / "mine.yaml").write_bytes(OWN.replace(old, new).encode(errors="surrogateescape"))
    reply = await client.get(f"{LESSONS}/mine")
    [problem] = reply.json()["detail"]
    assert problem["msg"].startswith(f"mine.yaml, line {line}: ")
    assert cause in problem["msg"]
    assert len((await client.get(LESSONS)).json()["lessons"]) == len(FILES) + 1


async def test_going_back_to_a_default_is_noticed(client, tmp_path):
    lesson = OWN.replace("[a b]}", "[a b], model: {units: 2}}").replace("units: 8", "units: 4")
    (tmp_path / "mine.yaml").write_text(lesson.replace("[1, 2]", "[1:30, yes]"))
    assert (await client.get(f"{LESSONS}/mine")).json()["steps"][0]["predict"]["options"] == ["1:30", "yes"]
    assert (await client.post(f"{LESSONS}/mine/steps/0", json={"request": {"texts": ["a b"]}})).json()["done"]


@pytest.mark.parametrize(
    ("options", "answer"), [("No, Yes", "Yes"), ("Yes, No", "No"), ("Less, More", "more")]
)
async def test_an_answer_can_be_given_by_its_words(client, tmp_path, options, answer):
    (tmp_path / "mine.yaml").write_text(
        OWN.replace("1, 2", options).replace("answer: 2", f"answer: {answer}")
    )
    assert (await client.get(f"{LESSONS}/mine")).json()["steps"][0]["predict"]["answer"] == 1


async def test_a_released_step_that_asks_its_own_question_has_a_result_only_on_its_own_path(client, tmp_path):
    (tmp_path / "mine.yaml").write_text("""\
title: Mine
steps:
  - start: {request: {texts: [a b, c]}, view: {tool: vanishing}}
    say: Wait.
    try: Go to 100 [steps](#option/steps).
    do: {options: {steps: 100}}
    reveal: |
      {% set curves = now.but({"model.units": 8}).ask("vanishing", conditions={"steps": 100}).curves %}
      It is {{ curves[0].lengths[-1] }}.
""")
    end = (await client.get(f"{LESSONS}/mine")).json()["steps"][0]["end"]

    async def outcome(**view):
        attempt = end | {"view": end["view"] | view}
        reply = (await client.post(f"{LESSONS}/mine/steps/0", json=attempt)).json()
        return reply["done"], [each["name"] for each in reply["differences"]]

    assert await outcome(options={"steps": 100, "scale": 1}, folded=True) == (True, [])
    assert await outcome(options={"steps": 100, "scale": 3}) == (False, ["option/scale"])
    assert await outcome(row=1) == (False, ["row"])


async def test_a_learner_who_wanders_off_is_not_done(client):
    reply = await client.post(f"{LESSONS}/one-at-a-time/steps/2", json={"request": {"inputs": [[[1]]]}})
    assert (reply.json()["done"], reply.json()["reveal"]) == (False, "")
    assert (await client.get("/learn/nothing")).status_code == 404
