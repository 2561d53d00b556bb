"""What a model's vectors stand for, so that new input can be prepared as its training data was."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from rnn_core import limits

Kind: TypeAlias = Literal["series", "sensors", "images", "audio", "video"]
Change: TypeAlias = Literal["none", "difference", "log_difference"]
ScalingName: TypeAlias = Literal["z-score", "min-max", "none"]

BANDS, FRAME_MILLISECONDS = 24, 20
LARGEST_SIZE = 32
KEPT_ROWS = 2500  # of a table, in a model's file and in the page


@dataclass(frozen=True)
class Medium:
    kind: Kind
    window: int = 1  # series and sensors: the rows of the table in one sequence
    horizon: int = 1  # series: how many later values are forecast
    change: Change = "none"  # series: whether the network sees levels, or their changes
    scaling: ScalingName = "z-score"
    size: int = 1  # images and video: pixels along each side
    brightest: float = 255  # the value of a full pixel
    isolate: bool = False  # keep only a picture's ink, or what moves in a clip
    margin: int = 0  # empty pixels above and below the ink
    column: int = 0  # series: the one that is forecast. Train puts it first; an imported model need not.
    gives_row: bool = False  # series: the network gives the next value of every column

    def __post_init__(self) -> None:
        limits.STEPS.check(max(self.window, self.horizon), "window")
        if min(self.window, self.horizon, self.brightest) < 1 or not (
            0 <= 2 * self.margin < self.size <= LARGEST_SIZE
        ):
            raise ValueError("a size is out of its range")

    def own_features(self) -> list[str]:
        """The names of a step's numbers. A table has its own."""
        return {
            "images": [f"column {at}" for at in range(self.size)],
            "video": [f"pixel {at // self.size}, {at % self.size}" for at in range(self.size**2)],
            "audio": [f"band {at}" for at in range(BANDS)],
        }.get(self.kind, [])

    def step_names(self, steps: int) -> list[str]:
        if self.kind == "series":
            return [f"t−{back}" if back else "t" for back in reversed(range(steps))]
        if self.kind == "audio":
            return [f"{at * FRAME_MILLISECONDS} ms" for at in range(steps)]
        noun = {"images": "row", "video": "frame"}.get(self.kind, "step")
        return [f"{noun} {at}" for at in range(steps)]


@dataclass(frozen=True)
class Line:
    """A table in the order of time, from which windows are cut."""

    times: list[str]
    columns: list[list[float]]
    filled: list[int] = field(default_factory=list)  # the rows where a gap in the first column was filled
    unseen_from: int = 0  # the first row that training did not use
    starts: list[int] = field(default_factory=list)  # the rows at which another series begins

    def __post_init__(self) -> None:
        rows = len(self.times)
        if {len(column) for column in self.columns} != {rows} or not all(
            0 <= row < rows for row in [*self.filled, *self.starts, self.unseen_from]
        ):
            raise ValueError("the columns differ in length")

    def tail(self, rows: int) -> "Line":
        cut = max(0, len(self.times) - rows)
        return Line(
            self.times[cut:],
            [column[cut:] for column in self.columns],
            [row - cut for row in self.filled if row >= cut],
            max(0, self.unseen_from - cut),
            [row - cut for row in self.starts if row > cut],
        )

    def unscored(self, window: int) -> list[int]:
        """The rows that are no answer: filled gaps, and those whose window begins in another series."""
        early = (row for start in self.starts for row in range(start, min(start + window, len(self.times))))
        return [*self.filled, *early]
