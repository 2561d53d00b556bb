"""How the server was started. It comes through the environment, which is what reaches every process."""

import os
from pathlib import Path
from typing import Annotated

from platformdirs import user_data_path
from pydantic import BaseModel, Field, ValidationError

from .http import faults

PREFIX = "RNN_LENS_"
_SITE = r"https?://(\*\.)?[a-zA-Z0-9.-]+(:\d+)?/?"
_FORMS = {
    "root_path": "This setting must be a path such as /lens, of letters, digits, dots and dashes.",
    "token": "This setting must have 8 to 200 letters, digits or signs, and no space.",
    "embed_in": "This setting must be a site's address without a path, such as https://course.example.org.",
}


class Config(BaseModel, frozen=True):
    """Each field is read from the variable of its name, in capitals, after the prefix."""

    data: Path = user_data_path("rnn-lens", appauthor=False)
    lessons: Path | None = None
    hosts: str = ""  # with commas between them
    listening: str = "127.0.0.1"
    classroom: bool = False
    max_stored: Annotated[int, Field(ge=0)] = 4096  # MiB
    max_data: Annotated[int, Field(ge=1)] = 256  # MiB
    root_path: Annotated[str, Field(pattern=r"^(/[\w.~-]+)*$")] = ""
    token: Annotated[str, Field(pattern=r"^([!-~]{8,200})?$", repr=False)] = ""
    embed_in: Annotated[str, Field(pattern=rf"^({_SITE}(,{_SITE})*)?$")] = ""  # with commas between them

    @property
    def embedders(self) -> list[str]:
        return [site.rstrip("/") for site in self.embed_in.split(",") if site]

    @property
    def folder(self) -> Path:
        return self.data.expanduser().absolute()


def read_config() -> Config:
    given = {name: value for name in Config.model_fields if (value := os.environ.get(PREFIX + name.upper()))}
    try:
        return Config.model_validate(given)
    except ValidationError as error:
        [fault, *_] = error.errors()
        name = str(fault["loc"][0])
        said = _FORMS.get(name) or faults.sentence(fault)
        raise SystemExit(said.replace("This setting", f"{PREFIX}{name.upper()}, or its flag,")) from None
