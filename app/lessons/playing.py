"""Where each step of a lesson starts, whether its experiment has been done, and what it then reveals."""

import re
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from fastapi.exceptions import RequestValidationError
from jinja2 import TemplateSyntaxError

from rnn_core import InputError

from ..http.errors import Refusal
from ..parts import PARTS
from ..storage.models import Models
from . import prose
from .figures import Figures
from .files import LessonError, LessonFile
from .links import check_link
from .options import options_of
from .schema import Action, changed
from .states import LOOKS, NAMES, Difference, State, differences, option_parts

Where: TypeAlias = tuple[str | int, ...]

_OTHER_RUNS = re.compile(r"\bstart\.\w|\.(but|ask)\(")


@dataclass(frozen=True)
class Guess:
    question: str
    options: list[str]
    answer: int  # counted from 0


@dataclass(frozen=True)
class ShownStep:
    """The texts are HTML."""

    start: State
    end: State  # once the experiment is done
    show: list[str]
    say: str
    predict: Guess | None
    task: str | None


@dataclass(frozen=True)
class Outcome:
    done: bool
    """Whether there is a result: the experiment was made, and its conclusion holds for this run."""
    reveal: str = ""
    tried: bool = False
    """Whether the experiment was made."""
    differences: list[Difference] = field(default_factory=list)
    """Without a result: how this run differs from the step's experiment."""
    outdated: list[int] = field(default_factory=list)
    """The figures of say, predict and try that this run has changed, counted from 0 in reading order."""


class Player:
    def __init__(self, file: LessonFile, models: Models) -> None:
        self.file, self.models, self.steps = file, models, file.lesson.steps
        self._states: list[tuple[State, State]] = []
        state = State()
        for number, step in enumerate(self.steps):
            with self._blaming(number, "start"):
                start = self._after(state, step.start)
            with self._blaming(number, "do"):
                state = self._after(start, step.do or Action())
            self._states.append((start, state))

    def shown_steps(self) -> list[ShownStep]:
        """Plays the whole lesson once, so that any mistake in it shows now and not in front of a class."""
        return [self._rehearsed(number) for number in range(len(self.steps))]

    def outcome(self, number: int, state: State) -> Outcome:
        """A learner may wander where the step's expressions make no sense. There is then no result."""
        step, (start, end) = self.steps[number], self._states[number]
        context = self._context(number, state)
        found = differences(state, end)
        tried, outdated = False, []
        with suppress(LessonError):
            outdated = self._outdated(number, context)
            tried = self._is_tried(number, state, context)
            is_covered = all(self._is_free(number, each.name) for each in found)
            if tried and is_covered and self._holds(number, "claim", context):
                reveal = self._html(number, ("reveal",), step.reveal, context)
                return Outcome(True, reveal, tried, outdated=outdated)
        if not tried and not differences(state, start):
            found = []  # the learner has not begun
        elif not tried and step.done:  # the step's own experiment is only one of those that would serve
            found = [each for each in found if each.name not in self._experiment(number)]
        return Outcome(False, "", tried, found, outdated)

    def _rehearsed(self, number: int) -> ShownStep:
        step, (start, end) = self.steps[number], self._states[number]
        first, last = self._context(number, start), self._context(number, end)
        show = next((each.show for each in self.steps[number::-1] if each.show is not None), PARTS)
        self._check_names(number, "show", show, PARTS)
        self._check_names(number, "free", step.free or [], [*NAMES, *option_parts(end)])
        for name, context in (("start", first), ("do", last)):
            with self._blaming(number, name):
                assert context["now"].mask
        for name in ("done", "claim"):
            if not self._holds(number, name, last):
                message = f"{name} is false even after do. Correct one of them."
                raise self.file.error(("steps", number, name), message)
        if step.do and self._has_result_at_once(number, first):
            message = "The experiment counts as done before it begins. Correct start, do or done."
            raise self.file.error(("steps", number, "do"), message)

        texts = self._opening(number, first)
        texts["reveal",] = self._html(number, ("reveal",), step.reveal, last)
        for where, html in texts.items():
            for target in re.findall(r'data-points="(.+?)"', html):
                with self._blaming(number, *where):
                    try:
                        check_link(target, end, last["now"], show)
                    except InputError:
                        if where == ("reveal",):
                            raise
                        check_link(target, start, first["now"], show)

        guess = None
        if step.predict:
            options = [texts["predict", "options", at] for at in range(len(step.predict.options))]
            guess = Guess(texts["predict", "question"], options, step.predict.answer - 1)
        return ShownStep(start, end, show, texts["say",], guess, texts.get(("try",)))

    def _check_names(self, number: int, where: str, names: list[str], known: Sequence[str]) -> None:
        for at, name in enumerate(names):
            if name not in known:
                message = f"There is no part “{name}”. Choose from: {', '.join(known)}."
                raise self.file.error(("steps", number, where, at), message)

    def _has_result_at_once(self, number: int, context: dict[str, Any]) -> bool:
        try:
            start = self._states[number][0]
            return self._is_tried(number, start, context) and self._holds(number, "claim", context)
        except LessonError:
            return False

    def _is_tried(self, number: int, state: State, context: dict[str, Any]) -> bool:
        step = self.steps[number]
        return self._holds(number, "done", context) if step.done else state.has_done(step.do or Action())

    def _holds(self, number: int, name: str, context: dict[str, Any]) -> bool:
        expression = getattr(self.steps[number], name)
        with self._blaming(number, name):
            return not expression or prose.holds(expression, context)

    def _experiment(self, number: int) -> list[str]:
        return [each.name for each in differences(*self._states[number])]

    def _is_free(self, number: int, name: str) -> bool:
        """Whether the step's result can be about a run that differs from its experiment in this."""
        step = self.steps[number]
        if step.done and name in self._experiment(number):
            return True
        if step.free is not None:
            return name in step.free
        # The step does not say. Its figures follow the learner unless they come from a run of their own.
        if name == "row":
            return bool(re.search(r"\[row\]|view\.row|\.reply", f"{step.done} {step.claim} {step.reveal}"))
        if name in LOOKS:
            return name != "difference"
        return bool(step.done) or not _OTHER_RUNS.search(step.reveal)

    def _opening(self, number: int, context: dict[str, Any]) -> dict[Where, str]:
        """What is read before the experiment, by its place in the step."""
        step = self.steps[number]
        lines: dict[Where, str] = {}
        if step.predict:
            lines["predict", "question"] = step.predict.question
            lines |= {("predict", "options", at): text for at, text in enumerate(step.predict.options)}
        if step.task:
            lines["try",] = step.task
        say: dict[Where, str] = {("say",): self._html(number, ("say",), step.say, context)}
        return say | {at: self._html(number, at, text, context, inline=True) for at, text in lines.items()}

    def _outdated(self, number: int, context: dict[str, Any]) -> list[int]:
        def figures(context: dict[str, Any]) -> list[str]:
            return re.findall("(?s)<data>(.*?)</data>", "".join(self._opening(number, context).values()))

        first, current = figures(self._context(number, self._states[number][0])), []
        with suppress(LessonError):
            current = figures(context)
        return [at for at, figure in enumerate(first) if len(current) != len(first) or current[at] != figure]

    def _after(self, state: State, action: Action) -> State:
        if action.model is not None:
            state = State(self.models.example(action.model))
        if action.request is not None:
            state = State(action.request)
        request, view = changed(state.request, action.change), state.view | action.view
        if action.edit:
            request["edits"] = [*request.get("edits", ()), action.edit]
        if view.get("tool") != state.view.get("tool") and "options" not in action.view:
            view.pop("options", None)
        if action.options:
            view = changed(view, {f"options.{name}": value for name, value in action.options.items()})
        return State(request, view)

    def _context(self, number: int, state: State) -> dict[str, Any]:
        start, experiment = self._states[number][0], self.steps[number].do or Action()
        return {
            "now": Figures(state, self.models),
            "before": Figures(state.without(experiment, start), self.models),
            "after": Figures(self._after(state, Action(change=experiment.change)), self.models),
            "start": Figures(start, self.models),
            "row": state.row,
            "request": state.request,
            "view": state.view,
            "options": options_of(state.view),
        }

    def _html(
        self, number: int, where: Where, text: str, context: dict[str, Any], *, inline: bool = False
    ) -> str:
        with self._blaming(number, *where):
            return prose.to_html(text, context, self.file.lesson.terms, inline=inline)

    @contextmanager
    def _blaming(self, number: int, *where: str | int) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # an expression can fail in any way that Python can
            lines = [
                frame.lineno or 0
                for frame in traceback.extract_tb(error.__traceback__)
                if frame.filename == "<template>"
            ]
            lines_in = error.lineno if isinstance(error, TemplateSyntaxError) else max(lines, default=0)
            raise self.file.error(("steps", number, *where), _said(error), lines_in) from None


def _said(error: Exception) -> str:
    if isinstance(error, RequestValidationError):
        [fault, *_] = error.errors()
        place = ".".join(str(part) for part in fault["loc"][1:] if not str(part)[:1].isupper())
        cause = "there is no such field" if fault["type"] == "extra_forbidden" else fault["msg"]
        return f"In the request, {place}: {cause}."
    return str(error.problem["msg"] if isinstance(error, Refusal) else error).rstrip(".") + "."
