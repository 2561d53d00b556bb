"""What a lesson file holds."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationInfo, field_validator, model_validator

from ..parts import OPTIONS, VIEW_KEYS

Json = dict[str, JsonValue]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


class Action(Part):
    """A change to the workbench. The parts apply in this order."""

    model: str | None = None  # opens a stored model on its example
    request: Json | None = None  # replaces the request, and resets the view
    change: Json = Field(default={})  # by path, such as model.units; null removes a setting
    edit: Json | None = None
    view: Json = Field(default={})
    options: Json = Field(default={})  # of the open question

    @field_validator("view")
    @classmethod
    def _is_a_view(cls, view: Json) -> Json:
        if not view.keys() <= {*VIEW_KEYS}:
            raise ValueError(f"a view has only these fields: {', '.join(VIEW_KEYS)}")
        if view.get("tool", "") not in ("", *OPTIONS):
            raise ValueError(f"tool must be one of: {', '.join(OPTIONS)}")
        return view


class Prediction(Part):
    question: str
    options: Annotated[list[str], Field(min_length=2)]
    answer: int  # counted from 1

    @field_validator("answer", mode="before")
    @classmethod
    def _by_number_or_by_words(cls, answer: Any, info: ValidationInfo) -> Any:
        if not isinstance(answer, str) or answer.isdecimal():
            return answer
        options = [option.casefold() for option in info.data.get("options", ())]
        if options.count(answer.casefold()) != 1:
            raise ValueError(f"“{answer}” is not one of the options; give its words, or its number from 1")
        return options.index(answer.casefold()) + 1

    @model_validator(mode="after")
    def _answer_is_an_option(self) -> Self:
        if not 1 <= self.answer <= len(self.options):
            raise ValueError(f"answer must be the number of an option, from 1 to {len(self.options)}")
        return self


class Step(Part):
    start: Action = Action()  # applied to where the step before ended
    show: list[str] | None = None  # by default, as in the step before
    say: str
    predict: Prediction | None = None
    task: str | None = Field(default=None, alias="try")
    do: Action | None = None
    done: str | None = None
    free: list[str] | None = None  # what the learner may change as well, and still get a result
    claim: str | None = None
    reveal: str = ""

    @model_validator(mode="after")
    def _has_both_or_neither(self) -> Self:
        if (self.task is None) != (self.do is None):
            raise ValueError("try tells the learner what to do, and do does it for them; give both")
        return self


class Lesson(Part):
    title: str
    summary: str = ""
    part: str = ""  # of the course
    tour: bool = False
    terms: dict[str, str] = Field(default={})
    steps: Annotated[list[Step], Field(min_length=1)]


def changed(request: dict[str, Any], changes: Json) -> dict[str, Any]:
    """A copy with `changes` made, as the page's controls make them."""
    copy = dict(request)
    for path, value in changes.items():
        name, _, inner = path.partition(".")
        section = copy.get(name)
        content = (
            (changed(section if isinstance(section, dict) else {}, {inner: value}) or None)
            if inner
            else value
        )
        if content is None:
            copy.pop(name, None)
        else:
            copy[name] = content
    return copy
