"""Finds and reads lesson files. Every mistake is reported with its file and line."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import yaml
from pydantic import ValidationError

from ..http.errors import Refusal
from ..paths import TEMPLATES
from .schema import Lesson

BUILT_IN = TEMPLATES / "lessons"
_BUILT_IN_FILES = sorted(BUILT_IN.glob("*.yaml"))
_TAG = "tag:yaml.org,2002:"
_ADVICE = {
    "extra_forbidden": "There is no such field here; check its spelling and its indentation",
    "missing": "This field is missing; add it",
    "string_type": "This should be text; put it in quotes",
    "model_type": "This should be a list of fields, one `name: value` on each line",
}


class LessonError(Refusal):
    def __init__(self, path: Path, line: int, message: str) -> None:
        self.message = f"{path.name}, line {line}: {message}"
        super().__init__(422, self.message, "lesson", "path", "name")


@dataclass(frozen=True)
class LessonFile:
    path: Path
    lesson: Lesson
    root: yaml.Node

    def error(self, where: Sequence[str | int], message: str, lines_in: int = 0) -> LessonError:
        return LessonError(self.path, _line_of(self.root, where, lines_in), message)


class Lessons:
    def __init__(self, own: Path) -> None:
        self.own = own

    def paths(self) -> dict[str, Path]:
        """By name, in the order of the files. A teacher's lesson replaces a built-in one of its name."""
        found = [
            *_BUILT_IN_FILES,
            *sorted([*self.own.glob("*.yaml"), *self.own.glob("*.yml")]),
        ]
        paths: dict[str, Path] = {}
        for path in (path for path in found if not path.name.startswith(".")):
            name = _name(path)
            paths[
                f"{name}-{len(paths) + 1}" if name in paths and paths[name].parent == path.parent else name
            ] = path
        return paths

    def version(self) -> tuple[object, ...]:
        """It changes whenever a teacher's file does."""
        with suppress(OSError), os.scandir(self.own) as files:
            return tuple((file.name, file.stat().st_mtime_ns, file.stat().st_size) for file in files)
        return ()

    def open(self, name: str) -> LessonFile:
        if (path := self.paths().get(name)) is None:
            raise Refusal(
                404,
                "There is no lesson of this name. They are listed at /learn.",
                "not_found",
                "path",
                "name",
            )
        try:
            return _parse(path, path.read_bytes())
        except OSError as error:
            raise LessonError(path, 1, f"The file cannot be read: {error.strerror}.") from None


def _name(path: Path) -> str:
    return re.sub(r"\W+", "-", re.sub(r"^\d+[-_ .]+(?=.)", "", path.stem)).strip("-").lower() or "lesson"


@lru_cache(maxsize=128)
def _parse(path: Path, content: bytes) -> LessonFile:
    try:
        root = yaml.compose(content, yaml.SafeLoader)
        if root is None:
            raise LessonError(path, 1, "The file is empty. A lesson needs a title and steps.")
        _tidy(path, root)
        return LessonFile(path, Lesson.model_validate(yaml.SafeLoader("").construct_document(root)), root)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        fix = "Indent with spaces, and put a text that has “: ” or begins with a mark in quotes."
        raise LessonError(path, line, f"This is not YAML ({error.problem}). {fix}") from None
    except yaml.reader.ReaderError as error:
        line = content[: error.position].count(b"\n") + 1
        raise LessonError(path, line, "This is not text in UTF-8. Save the file as UTF-8.") from None
    except ValidationError as error:
        # A misspelt field is also a missing one. The misspelling has the more useful line.
        fault = min(error.errors(), key=lambda fault: fault["type"] == "missing")
        field = next((part for part in reversed(fault["loc"]) if isinstance(part, str)), "lesson")
        advice = _ADVICE.get(fault["type"], fault["msg"].removeprefix("Value error, "))
        assert root is not None
        raise LessonError(path, _line_of(root, fault["loc"]), f"{field}: {advice}.") from None
    except (ValueError, RecursionError) as error:  # an impossible date, or an alias inside itself
        raise LessonError(path, 1, f"A value cannot be read ({error}). Put it in quotes.") from None


def _tidy(path: Path, node: yaml.Node, field: str = "") -> None:
    """YAML lets a second field of a name replace the first, and would read 1:30 as 90 and Yes as 1."""
    if isinstance(node, yaml.MappingNode):
        seen = set()
        for key, value in node.value:
            if str(key.value) in seen:
                message = (
                    f"{key.value} is given twice. If a new step begins here, put a dash before its "
                    "first field."
                )
                raise LessonError(path, key.start_mark.line + 1, message)
            seen.add(str(key.value))
            _tidy(path, value, str(key.value))
            if field == "predict" and key.value == "answer" and value.tag == f"{_TAG}bool":
                value.tag = f"{_TAG}str"
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _tidy(path, item, field)
            if field in ("options", "texts") and isinstance(item, yaml.ScalarNode):
                item.tag = f"{_TAG}str"


def _line_of(node: yaml.Node, where: Sequence[str | int], lines_in: int = 0) -> int:
    """Of the deepest part of the path that exists. `lines_in` counts from 1 within a block of text."""
    line = node.start_mark.line
    for part in where:
        if isinstance(node, yaml.SequenceNode) and isinstance(part, int):
            node = node.value[part]
            line = node.start_mark.line
        elif isinstance(node, yaml.MappingNode):
            key, node = next((pair for pair in node.value if pair[0].value == part), (None, node))
            line = key.start_mark.line if key else line
    return line + 1 + (lines_in if isinstance(node, yaml.ScalarNode) and node.style == "|" else 0)
