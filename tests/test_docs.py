"""The docs against the code: what they list is complete, and their examples run."""

import asyncio
import doctest
import json
import re
import shlex
from dataclasses import fields
from pathlib import Path
from typing import get_args

import httpx
import pytest
from pydantic import BaseModel

import rnn_core
from app import cli
from app.config import Config
from app.lessons.files import Lessons
from app.lessons.playing import Player
from app.main import create_app
from app.schemas.request import DrawingOptions, TraceRequest
from app.schemas.response import TraceReply
from app.schemas.training import TrainRequest
from app.storage.models import BUILT_IN, Models
from rnn_core import limits
from rnn_core.data.sets.hints import Hints
from rnn_core.importers.assumptions import Assumptions
from rnn_core.tracing.settings import Settings
from tests.support import CELLS

ROOT = Path(__file__).resolve().parent.parent
API, PYTHON, QUESTIONS, MODELS, TRAINING, IMPORTING, MEDIA = (
    (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")
    for name in ("api", "python", "questions", "models", "training", "importing", "media")
)
LANGUAGE, STATES = ((ROOT / "docs" / f"{name}.md").read_text("utf-8") for name in ("language", "states"))


def section(heading):
    return API.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def listed(heading, column):
    """Each name in the first cell of a row → the second cell, in the tables that begin with `column`."""
    tables = re.findall(rf"^\| {column} \|.*\n((?:\|.*\n)+)", section(heading), re.MULTILINE)
    rows = [row.split("|") for table in tables for row in table.splitlines()]
    return {name: row[2].strip() for row in rows for name in re.findall(r"`(.+?)`", row[1])}


def request_fields(schema, prefix=""):
    for name, field in schema.model_fields.items():
        inner = list(schemas_in(field.annotation))
        if not inner:
            yield prefix + name, field
        for part in inner:
            yield from request_fields(part, f"{name}[]." if name in ("edits", "race") else f"{name}.")


def schemas_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from schemas_in(argument)


def send(command):
    """What curl would get."""
    program, *words = shlex.split(command)
    body = words.pop(words.index("-d") + 1)
    words.remove("-d")
    assert (program, len(words)) == ("curl", 1)

    async def post():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(create_app())) as client:
            form = {"Content-Type": "application/x-www-form-urlencoded"}
            return await client.post(f"http://{words[0]}", content=body, headers=form)

    return asyncio.run(post())


def test_every_limit_is_given_with_its_figure():
    def figure(name, most):
        return f"{most / 2**20:g} MiB" if name.endswith("BYTES") else f"{most:,}"

    real = {name: limit for name, limit in vars(limits).items() if isinstance(limit, limits.Limit)}
    assert listed("Limits", "Name") == {name: figure(name, limit.most) for name, limit in real.items()}


def test_every_request_field_is_listed_with_its_default():
    documented, real = listed("JSON", "Field"), dict(request_fields(TraceRequest))
    assert documented.keys() == real.keys()
    for name, field in real.items():
        if isinstance(field.default, str):
            assert documented[name] == f"`{field.default}`", name
        elif isinstance(field.default, int | float):
            assert json.loads(documented[name]) == field.default, name


def test_every_response_field_is_listed():
    assert listed("Response", "Field").keys() == TraceReply.model_fields.keys()


def test_every_warning_is_listed():
    folders = ("app", "rnn_core/tracing", "rnn_core/capturing")
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    code = "".join(path.read_text(encoding="utf-8") for path in paths)
    assert listed("Response", "Warning").keys() == set(re.findall(r'Notice\(\s*"(\w+)"', code))


def test_every_flag_is_listed(capsys):
    with pytest.raises(SystemExit):
        cli.main(["--help"])
    assert {"--help", *listed("Starting", "Flag")} == set(re.findall(r"--[\w-]+", capsys.readouterr().out))


def test_every_tensor_is_listed():
    traces = [
        rnn_core.trace(
            ["a b"], cell=cell, bidirectional=True, dropout=0.1, recurrent_dropout=0.1, readout=end
        )
        for cell in CELLS
        for end in ("final", "decoder")
    ]
    for column, kind in (("Value", "values"), ("Weight", "weights")):
        names = {
            re.sub(r"^\w+0(_back)?\.", "rnn0.", name) for trace in traces for name in trace.tensors(kind)
        }
        assert listed("Response", column).keys() == names


def test_the_tokenizers_split_as_shown():
    for tokenizer, cell in listed("JSON", "Tokenizer").items():
        shown = re.findall(r"`(.+?)`", cell)
        [tokens] = rnn_core.trace(["Don't STOP-me"], tokenizer=tokenizer).tokens
        assert (tokens[: len(shown)] if "…" in cell else tokens) == shown


@pytest.mark.parametrize(
    "command",
    [
        command
        for block in blocks(section("Plain text") + section("JSON") + MEDIA, "sh")
        if " -F " not in block
        for command in re.split(r"\n(?=curl)", block)
    ],
    ids=lambda _: "example",
)
def test_the_curl_examples_get_a_trace(command):
    reply = send(command)
    assert reply.status_code == 200, reply.text
    assert reply.json()["loss"] > 0
    assert "read_as_text" not in reply.text


@pytest.mark.parametrize(
    "command",
    [block for block in blocks(QUESTIONS + MODELS, "sh") if block.startswith("curl")],
    ids=lambda command: command.split()[1],
)
def test_the_questions_in_the_docs_are_answered(command):
    reply = send(command)
    assert reply.status_code == 200, reply.text
    route = command.split()[1].rpartition("/")[2]
    described = (QUESTIONS + MODELS).partition(f"### `{route}`")[2].partition("\n#")[0]
    assert [field for field in reply.json() if f"`{field}`" not in described] == []


def test_the_error_is_the_one_shown():
    [command], [shown] = blocks(section("Errors"), "sh"), blocks(section("Errors"), "json")
    assert send(command).json() == json.loads(shown)


def test_every_link_and_picture_leads_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        prose = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.DOTALL)
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
                assert anchor in anchors, (page.name, file, anchor)


def test_the_python_examples_run():
    notebook = {}
    for block in blocks(
        (ROOT / "docs" / "start.md").read_text("utf-8") + LANGUAGE + STATES + PYTHON, "python"
    ):
        exec(block, notebook)
    assert notebook["trace"].gradients["rnn0.h"].shape == (2, 4, 8)
    failed, attempted = doctest.testmod(rnn_core)
    assert attempted > failed == 0


def test_the_keywords_are_the_request_fields_without_their_sections():
    names = {re.sub(r"^\w+\.|\[\].*", "", name) for name, _ in request_fields(TraceRequest)}
    expected = (names - {"include", "slices", "steps", "id", "assumptions", *DrawingOptions.model_fields}) | {
        "loss_steps",
        "model",
    }
    assert {field.name for field in fields(Settings)} == expected


def test_every_assumption_and_finding_is_listed():
    source = (ROOT / "rnn_core" / "analysis" / "diagnosis.py").read_text(encoding="utf-8")
    names = [*(field.name for field in fields(Assumptions)), *re.findall(r'Finding\(\s*"(\w+)"', source)]
    assert [name for name in names if f"`{name}`" not in IMPORTING] == []


def test_every_hint_about_a_file_is_listed():
    assert [field.name for field in fields(Hints) if f"`{field.name}`" not in TRAINING + MEDIA] == []


def test_every_training_field_is_listed():
    assert [name for name, _ in request_fields(TrainRequest) if f"`{name}`" not in TRAINING] == []


@pytest.mark.parametrize("name", BUILT_IN)
def test_each_score_is_the_one_in_the_model(name):
    score = rnn_core.load(name).card.score
    assert (
        f"| {score.name} | {score.value:.3f} | {score.baseline:.3f} |"
        in re.search(rf"\| `{name}` .*", MODELS)[0]
    )


def test_the_lesson_in_the_docs_plays(tmp_path):
    [written] = blocks((ROOT / "docs" / "teaching.md").read_text(encoding="utf-8"), "yaml")
    (tmp_path / "mine.yaml").write_text(written, encoding="utf-8")
    [step] = Player(Lessons(tmp_path).open("mine"), Models(Config(data=tmp_path))).shown_steps()
    assert step.end.request["model"] == {"cell": "lstm"}
