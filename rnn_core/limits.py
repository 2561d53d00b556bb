"""Every size limit. Each is checked before the memory that it guards is allocated."""

from dataclasses import dataclass

from rnn_core.errors import TooLargeError


@dataclass
class Limit:
    most: int
    of: str
    fix: str

    def check(self, asked: int, *where: str | int) -> None:
        if asked > self.most:
            raise TooLargeError(
                f"This needs {asked:,} {self.of}; the limit is {self.most:,}. {self.fix}", *where
            )


_SMALLER = "Use fewer or shorter rows, fewer units or fewer outputs."

BODY_BYTES = Limit(32 * 2**20, "bytes in one request", "Send fewer rows at a time.")
JSON_VALUES = Limit(3_000_000, "values in one request", "Send fewer rows or weights at a time.")
JSON_PARTS = Limit(400_000, "lists, objects and fields in one request", "Send fewer rows at a time.")
CHARACTERS = Limit(1_000_000, "characters of text", "Send fewer or shorter sentences at a time.")
ROWS = Limit(1024, "rows", "Send the rows in several batches.")
STEPS = Limit(4096, "steps", "Set a smaller max_len to cut the rows.")
POSITIONS = Limit(1_000_000, "positions in the padded batch", "Use fewer rows or a smaller max_len.")
UNITS = Limit(2048, "units", "Use fewer units.")
FEATURES = Limit(8192, "input features", "Use a smaller embedding or fewer features.")
CELL_CHARACTERS = Limit(8000, "characters in a cell's text", "Shorten its comments, or its equations.")
CELL_LINES = Limit(64, "equations in a cell", "Use fewer.")
LINE_WORDS = Limit(120, "names, numbers and signs in one line", "Give a part of it a line of its own.")
BLOCKS = Limit(16, "blocks in one value", "Use a second value.")
LAYERS = Limit(8, "layers", "Use fewer layers.")
GRAPH_LAYERS = Limit(300, "layers of all kinds", "Save a part of the model.")
PROBED = Limit(200_000_000, "numbers to follow its graph", "Export it for a batch of 1, or for fewer steps.")
WORDS = Limit(500_000, "embedding rows or outputs", "Number the words and classes from 0, without gaps.")
PARAMETERS = Limit(64_000_000, "parameters", "Use fewer units, layers, words or outputs.")
TRAINED = Limit(8_000_000, "parameters to train", "Use fewer units, layers or words.")
WEIGHT_BYTES = Limit(256 * 2**20, "bytes for its weights", "Use float32, or a smaller model.")
KEPT_BYTES = Limit(256 * 2**20, "bytes for its intermediate values", _SMALLER)
WORK = Limit(30_000_000_000, "multiplications", _SMALLER)
RETURNED = Limit(
    5_000_000,
    "numbers in the reply",
    'Choose tensors with "include", such as ["values.*.h"], take part of them with "slices", '
    "or use fewer or shorter rows.",
)
RETURNED_TEXT = Limit(
    30_000_000,
    "characters in the reply, if its longest word or label stands at every position",
    "Shorten that one, or use fewer or shorter rows.",
)
MODEL_BYTES = Limit(
    512 * 2**20, "bytes for a model file, once unpacked", "Save it without the optimizer's state."
)
PICKLE_PARTS = Limit(5_000_000, "parts in one pickle", "Save only the state dict, or the vocabulary as JSON.")
_MORE = "or raise the limits with --max-data."
ARCHIVE_BYTES = Limit(2048 * 2**20, "bytes in a zip of pictures or sounds", f"Use fewer, {_MORE}")
DATA_BYTES = Limit(256 * 2**20, "bytes in a data file, once unpacked", f"Use a part of it, {_MORE}")
TABLE_ROWS = Limit(2_000_000, "lines or rows", f"Use a part of the file, {_MORE}")
TABLE_CELLS = Limit(10_000_000, "cells", f"Save it as CSV, which may be larger, {_MORE}")
COLUMNS = Limit(5000, "columns", "Keep only the columns that you need.")
LABELS = Limit(500, "different labels", "Choose another column as the label, or merge rare labels.")
PIXELS = Limit(50_000_000, "pixels in one picture", "Shrink it.")
SECONDS = Limit(900, "seconds", "Cut out the part that matters.")
SAMPLES = Limit(32_000_000, "samples over all channels", "Use a lower rate, or one channel.")
FRAMES = Limit(600, "frames in one clip", "Cut out the part that matters.")
CLIP_PIXELS = Limit(400_000_000, "pixels in one clip", "Shrink it, or cut out the part that matters.")
DECODED = Limit(12_000_000_000, "pixels or samples to be decoded", f"Use fewer or smaller files, {_MORE}")
SET_FILES = Limit(100_000, "files in one zip", f"Use fewer, {_MORE}")
SET_NUMBERS = Limit(64_000_000, "numbers in all the examples", f"Use fewer or smaller examples, {_MORE}")
PROBED_ENTRIES = Limit(2048, "numbers in the state for a probe", "Probe another state, or fewer units.")
BEAMS = Limit(1024, "beams", "Use a narrower beam.")
EDITS = Limit(256, "edits", "Undo some edits.")
DESCENT_STEPS = Limit(2000, "steps of gradient descent", "Take fewer steps.")
DESCRIBED = Limit(1_000_000, "units or features in a summary", "Use fewer.")
EXPORTED = Limit(1_000_000, "numbers written out in one program", "Use a smaller model, or fewer rows.")

USUAL_DATA = 256  # MiB
_OF_DATA = [
    (limit, limit.most)
    for limit in (ARCHIVE_BYTES, DATA_BYTES, TABLE_ROWS, TABLE_CELLS, DECODED, SET_FILES, SET_NUMBERS)
]


def allow_data(mebibytes: int) -> None:
    """Sets the size of a data file, and moves the other limits on data in proportion."""
    for limit, usual in _OF_DATA:
        limit.most = usual * mebibytes // USUAL_DATA
