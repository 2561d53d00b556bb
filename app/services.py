"""What the routes share."""

import re
from collections.abc import Collection, Hashable

from fastapi import Depends, Request

from rnn_core.limits import Limit

from . import classroom
from .config import Config
from .http.errors import Refusal
from .http.workload import Workload
from .lessons.files import Lessons
from .storage.datasets import Datasets
from .storage.models import Models
from .workers.runs import Runs


class Services:
    def __init__(self, config: Config, questions: Collection[str]) -> None:
        self.config, self.questions, self.workload = config, questions, Workload()
        self.lessons = Lessons(config.lessons or config.folder / "lessons")
        self.models, self.datasets, self.runs = Models(config), Datasets(config), Runs(config)

    def version_of(self, method: str, path: str) -> Hashable | None:
        """What a reply depends on besides its request. None, for a route that has an effect or a state."""
        if method == "POST" and path.removeprefix("/api/v1/") in self.questions:
            return self.models.version()
        if method == "GET" and (path == "/" or re.fullmatch(r"/api/v1/models/[\w-]+/inputs", path)):
            return self.models.version()
        if re.fullmatch(r"/learn(/[\w-]+)?|/glossary|/api/v1/lessons(/.+)?", path):
            return self.models.version(), self.lessons.version()
        return None

    def file_limit(self, usual: Limit) -> Limit:
        return classroom.FILE_BYTES if self.config.classroom else usual


def services(request: Request) -> Services:
    found: Services = request.app.state.services
    return found


def refuse_changes(request: Request) -> None:
    if services(request).config.classroom:
        message = "This server is in classroom mode, so nothing on it can be added, changed or deleted."
        raise Refusal(403, f"{message} Run RNN Lens on your own machine for that.", "classroom")


CHANGES_WHAT_IS_STORED = [Depends(refuse_changes)]
