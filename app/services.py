"""What the routes share."""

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
    def __init__(self, config: Config) -> None:
        self.config, self.workload = config, Workload()
        self.lessons = Lessons(config.lessons or config.folder / "lessons")
        self.models, self.datasets, self.runs = Models(config), Datasets(config), Runs(config)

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
