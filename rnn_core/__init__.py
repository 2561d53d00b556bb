"""The mathematics of RNN Lens: every value and gradient inside an RNN, an LSTM or a GRU.

>>> import rnn_core
>>> trace = rnn_core.trace(["hello my name is", "what"], cell="lstm", units=4)
>>> trace.values["rnn0.h"].shape, trace.gradients["rnn0.h"].shape
((2, 4, 4), (2, 4, 4))
"""

from rnn_core.asking import (
    compare,
    diagnose,
    fixed_points,
    generate,
    influence,
    parity,
    population,
    probe,
    save,
    state_map,
    train,
)
from rnn_core.capturing.session import capture
from rnn_core.errors import InputError, TooLargeError
from rnn_core.importers.loading import load
from rnn_core.model.trained import Model
from rnn_core.tracing.edits import Descend, Edit, Swap
from rnn_core.tracing.record import Trace
from rnn_core.tracing.run import trace

__all__ = [
    "Descend",
    "Edit",
    "InputError",
    "Model",
    "Swap",
    "TooLargeError",
    "Trace",
    "capture",
    "compare",
    "diagnose",
    "fixed_points",
    "generate",
    "influence",
    "load",
    "parity",
    "population",
    "probe",
    "save",
    "state_map",
    "trace",
    "train",
]
