"""What the core raises, and what it warns of, when its input is at fault."""

from dataclasses import dataclass


class InputError(ValueError):
    """The input is wrong. `where` is the path to the faulty setting, such as ("texts", 2)."""

    def __init__(self, message: str, *where: str | int) -> None:
        super().__init__(message)
        self.where = where


class TooLargeError(InputError):
    """The input is past one of the limits in `rnn_core.limits`."""


@dataclass(frozen=True)
class Notice:
    """Something worth knowing about a run that still went ahead."""

    code: str
    message: str
