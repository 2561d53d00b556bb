"""What the routes share."""

import os
from pathlib import Path

from fastapi import Request

from app.lessons.files import Lessons
from app.storage.datasets import Datasets
from app.storage.models import Models
from app.training.runs import Runs
from app.workload import Workload


class Services:
    def __init__(self, data: Path) -> None:
        self.workload = Workload()
        self.lessons = Lessons(Path(os.environ.get("RNN_LENS_LESSONS") or data / "lessons"))
        self.models, self.datasets, self.runs = Models(data), Datasets(data), Runs(data)


def services(request: Request) -> Services:
    found: Services = request.app.state.services
    return found
