"""Time and memory as a job grows, and at the limits, as Markdown: python -m scripts.benchmark_growth"""

import io
import os
import zipfile
from collections.abc import Callable
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import numpy as np
import soundfile
from PIL import Image
from safetensors.numpy import save

from scripts.live_server import running
from scripts.measuring import Answer, ask, watching_memory

Job: TypeAlias = tuple[str, Any, dict[str, str]]  # a route, its JSON or file, and the form's other fields


def _trace(rows: int, steps: int, units: int, include: list[str] | None = None, **model: Any) -> Job:
    ids = np.arange(rows * steps).reshape(rows, steps) % 50 + 1
    return "trace", {"ids": ids, "model": {"cell": "lstm", "units": units, **model}, "include": include}, {}


def _numbers(count: int) -> Job:
    return "trace", {"inputs": np.full((8, count // 8000, 1000), 0.123456), "include": []}, {}


def _texts(rows: int) -> Job:
    lines = (b"review number %d is fine,%d\n" % (at, at % 2) for at in range(rows))
    return "datasets", b"text,label\n" + b"".join(lines), {}


def _series(rows: int) -> Job:
    hours = np.datetime64("2000-01-01T00:00") + np.arange(rows) * 60
    return "datasets", "".join(f"{hour},{at % 97}.5\n" for at, hour in enumerate(hours)).encode(), {}


def _png(side: int, shade: int = 0) -> bytes:
    image, file = Image.new("RGBA", (side, side)), io.BytesIO()
    image.paste((shade, 0, 0, 255), (side // 3, side // 4, side // 2, side * 3 // 4))
    image.save(file, "PNG")
    return file.getvalue()


def _pictures(count: int) -> Job:
    file, pictures = io.BytesIO(), [_png(32, shade) for shade in range(100)]
    with zipfile.ZipFile(file, "w") as archive:
        for at in range(count):
            archive.writestr(f"{at % 2}/{at}.png", pictures[at % 100])
    return "datasets", file.getvalue(), {}


def _sound(seconds: int) -> Job:
    file = io.BytesIO()
    soundfile.write(file, np.sin(np.arange(seconds * 48_000)[:, None] / [23, 17]) / 2, 48_000, format="WAV")
    return "inputs", file.getvalue(), {"model": "spoken_digits"}


def _clip(frames: int) -> Job:
    file, images = io.BytesIO(), [Image.new("P", (800, 800)) for _ in range(frames)]
    for at, image in enumerate(images):
        image.putpalette([0, 0, 0, 255, 255, 255])
        image.paste(1, (at, 300, at + 150, 450))
    images[0].save(file, "GIF", save_all=True, append_images=images[1:])
    return "inputs", file.getvalue(), {"model": "motion"}


def _model(parameters: int) -> Job:
    shapes = {
        "emb.weight": (parameters // 256, 256),
        "rnn.weight_ih_l0": (32, 256),
        "rnn.weight_hh_l0": (8 * 4, 8),
    }
    return "models", save({name: np.full(shape, 0.01, np.float32) for name, shape in shapes.items()}), {}


# The usual size. Ten times that is measured beside it.
_GROWING: dict[str, tuple[Callable[[int], Job], int]] = {
    "Steps, 4 rows × LSTM(64)": (lambda steps: _trace(4, steps, 64), 50),
    "Rows, 50 steps × LSTM(64)": (lambda rows: _trace(rows, 50, 64), 4),
    "Labelled texts in a file": (_texts, 20_000),
    "Rows in a series": (_series, 10_000),
    "Pictures in a zip": (_pictures, 500),
    "Parameters in a model file": (_model, 2_000_000),
}
# A size at the limit, or just under it, and one past it.
_LIMITS: dict[str, tuple[Callable[[int], Job], int, int]] = {
    "`WORK`": (lambda steps: _trace(8, steps, 2048, []), 195, 200),
    "`KEPT_BYTES`": (lambda steps: _trace(1024, steps, 16, []), 195, 200),
    "`RETURNED`": (lambda rows: _trace(rows, 50, 64), 48, 52),
    "`PARAMETERS`, in a trace": (
        lambda words: _trace(1, 2, 4, [], vocab_size=words, embed_dim=256, outputs=2),
        249_000,
        251_000,
    ),
    "`JSON_VALUES`": (_numbers, 2_992_000, 3_008_000),
    "`TABLE_ROWS`": (_texts, 1_999_000, 2_001_000),
    "`PIXELS`": (lambda side: ("inputs", _png(side), {"model": "digits"}), 7000, 7200),
    "`SECONDS`": (_sound, 900, 901),
    "`FRAMES`": (_clip, 600, 601),
    "`SET_FILES`": (_pictures, 100_000, 100_001),
    "`PARAMETERS`, in a file": (_model, 63_900_000, 64_100_000),
}


def _measured(job: Job, warming: Job | None = None) -> tuple[Answer, float, float]:
    """On a fresh server. With its memory before, and at its peak."""
    with running() as (port, process):
        if warming:
            ask(port, *warming[:2], **warming[2])
        with watching_memory(process) as samples:
            return ask(port, *job[:2], **job[2]), samples[0], max(samples)


def main() -> None:
    with TemporaryDirectory() as folder:
        os.environ["RNN_LENS_DATA"] = folder
        print("| | usual | time | memory | × 10: time | memory |\n|---|--:|--:|--:|--:|--:|")
        for title, (make, size) in _GROWING.items():
            cells = []
            for job in (make(size), make(10 * size)):
                answer, before, peak = _measured(job, make(max(1, size // 10)))
                assert answer.status < 300, answer.content
                cells.append(f"{1000 * answer.seconds:,.0f} ms | +{peak - before:.0f} MiB")
            print(f"| {title} | {size:,} | {' | '.join(cells)} |", flush=True)

        print("\n| At the limit | time | peak memory | past it, refused in |\n|---|--:|--:|--:|")
        for title, (make, under, over) in _LIMITS.items():
            (answer, _, peak), (refusal, *_) = _measured(make(under)), _measured(make(over))
            assert (answer.status < 300, refusal.status) == (True, 413), (
                answer.content[:300],
                refusal.content[:300],
            )
            print(
                f"| {title} | {answer.seconds:.1f} s | {peak:,.0f} MiB | {refusal.seconds:.2f} s |",
                flush=True,
            )


if __name__ == "__main__":
    main()
