"""The lessons: their pages, and the routes that those pages play them through."""

from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import Field

from rnn_core.tracing.plan import make_plan

from ..http import bodies, openapi
from ..http.errors import Refusal
from ..lessons.files import BUILT_IN, LessonError, Lessons
from ..lessons.playing import Outcome, Player, ShownStep
from ..lessons.prose import glossary
from ..lessons.states import State
from ..pages import page, workbench
from ..schemas.request import Run, Strict
from ..schemas.response import errors
from ..services import services

router = APIRouter(tags=["Lessons"])

_RUNS_A_CHECK = 4  # about; it decides only which lane the check waits in


@dataclass(frozen=True)
class Listed:
    name: str
    title: str
    summary: str
    tour: bool
    built_in: bool
    steps: int
    problem: str | None = None
    part: str = ""


@dataclass(frozen=True)
class ShownLesson:
    title: str
    steps: list[ShownStep]


class Attempt(Strict):
    """The workbench as the learner has it."""

    request: dict[str, Any]
    view: dict[str, Any] = Field(default={})


def _listed(lessons: Lessons) -> list[Listed]:
    found = []
    for name, path in lessons.paths().items():
        try:
            lesson = lessons.open(name).lesson
            found.append(
                Listed(
                    name,
                    lesson.title,
                    lesson.summary,
                    lesson.tour,
                    path.parent == BUILT_IN,
                    len(lesson.steps),
                    part=lesson.part,
                )
            )
        except LessonError as error:
            found.append(Listed(name, path.name, "", False, False, 0, error.message))
    return found


@router.get("/learn", include_in_schema=False)
def contents(request: Request) -> Response:
    return page(request, "learn.html", lessons=_listed(services(request).lessons))


@router.get("/glossary", include_in_schema=False)
def glossary_page(request: Request) -> Response:
    lessons = services(request).lessons
    listed = [each for each in _listed(lessons) if each.built_in and not each.problem]
    texts = [(each, lessons.paths()[each.name].read_text("utf-8").casefold()) for each in listed]
    terms = [
        (term, meaning, [lesson for lesson, text in texts if _explains(text, term)][:3])
        for term, meaning in sorted(glossary().items(), key=lambda entry: entry[0].casefold())
    ]
    return page(request, "glossary.html", terms=terms)


def _explains(text: str, term: str) -> bool:
    word = term.casefold()
    return any(link in text for link in (f"[{word}](?)", f"[{word}s](?)", f"(?{word.replace(' ', '_')})"))


@router.get("/learn/{name}", include_in_schema=False)
def lesson_page(request: Request, name: str) -> Response:
    listed = _listed(services(request).lessons)
    lesson = next((each for each in listed if each.name == name), None)
    if lesson is None:
        return page(request, "learn.html", 404, lessons=listed, is_missing=True)
    later = listed[listed.index(lesson) + 1 :]
    following = next((each for each in later if not each.problem and each.tour == lesson.tour), None)
    return workbench(request, "lesson.js", lesson=lesson, following=following)


@router.get("/api/v1/lessons", summary="List the lessons")
def list_lessons(request: Request) -> dict[str, list[Listed]]:
    return {"lessons": _listed(services(request).lessons)}


@router.get(
    "/api/v1/lessons/{name}",
    summary="A lesson's steps, or the mistake in its file",
    responses=errors(404, 422, 429),
)
async def open_lesson(request: Request, name: str) -> ShownLesson:
    shared = services(request)

    def play() -> ShownLesson:
        file = shared.lessons.open(name)
        return ShownLesson(file.lesson.title, Player(file, shared.models).shown_steps())

    return await shared.workload.light.run(play)


@router.post(
    "/api/v1/lessons/{name}/steps/{number}",
    summary="Whether a step's experiment is done, and what it shows",
    responses=errors(404, 413, 422, 429),
    openapi_extra=openapi.body(Attempt),
)
async def attempt(request: Request, name: str, number: int) -> Outcome:
    """Steps count from 0."""
    body, shared = await bodies.read_body(request), services(request)

    def prepare() -> tuple[Player, State, int]:
        player, asked = Player(shared.lessons.open(name), shared.models), bodies.read_json(body, Attempt)
        if not 0 <= number < len(player.steps):
            raise Refusal(
                404, f"The steps run from 0 to {len(player.steps) - 1}.", "not_found", "path", "number"
            )
        work = make_plan(bodies.validate(Run, asked.request).settings(shared.models.open)).work
        return player, State(asked.request, asked.view), work

    player, state, work = await shared.workload.for_body(body).run(prepare)
    return await shared.workload.for_work(_RUNS_A_CHECK * work).run(lambda: player.outcome(number, state))
