"""With --classroom, everybody may train briefly on the built-in tasks."""

from rnn_core.data.tasks.builtin import BUILT_IN
from rnn_core.limits import Limit

from .http.errors import Refusal
from .schemas.training import TrainRequest

SECONDS = 5
PARAMETERS = Limit(400_000, "parameters, in a classroom", "Use fewer units or layers.")
FILE_BYTES = Limit(16 * 2**20, "bytes in a file, in a classroom", "Use a part of it.")


def brief(asked: TrainRequest) -> TrainRequest:
    if asked.dataset not in BUILT_IN:
        message = f"In classroom mode, only the built-in tasks are trained on: {', '.join(BUILT_IN)}."
        raise Refusal(403, message, "classroom", "body", "dataset")
    return asked.model_copy(update={"max_seconds": min(asked.max_seconds, SECONDS)})
