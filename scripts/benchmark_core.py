"""Times the core beside PyTorch, on one thread each, and prints Markdown. See docs/performance.md.

pip install -e . torch
python -m scripts.benchmark_core [trace] [training] [characters] [http]
"""

import argparse
import json
import platform
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from importlib.metadata import version
from statistics import geometric_mean, median
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

import rnn_core
from rnn_core.arrays import Tensors
from rnn_core.data.tasks.builtin import BUILT_IN
from rnn_core.tracing.plan import Plan, make_plan
from rnn_core.tracing.record import Kind
from rnn_core.tracing.run import differentiate, run_plan
from rnn_core.tracing.settings import Settings
from rnn_core.training.recipe import recipe_for
from rnn_core.training.trainer import Trainer
from scripts import benchmark_torch
from scripts.live_server import serving

Size: TypeAlias = tuple[int, int, int, int]  # rows, steps, features, units
Job: TypeAlias = Callable[[], object]

CELLS = ("rnn", "lstm", "gru")
SIZES: list[Size] = [
    (4, 3, 2, 4),
    (4, 20, 16, 32),
    (4, 50, 100, 256),
    (32, 30, 32, 64),
    (32, 50, 100, 256),
    (1, 1000, 32, 128),
]
WORDS = 100  # in the embedding, and classes in the head
KINDS: tuple[Kind, ...] = ("values", "gradients", "weights", "weight_gradients")
TURN_SECONDS = 0.02


def compare_traces(rounds: int) -> None:
    heading("A full trace", "cell", "B, T, D, H", "PyTorch loop", "`run_plan`", "ratio", "`trace`", "ratio")
    ratios: list[tuple[float, float]] = []
    for cell in CELLS:
        for size in SIZES:
            settings = settings_of(cell, size)
            traced = rnn_core.trace(**settings)
            plan = make_plan(Settings(**settings, weights=traced.weights))
            loop = benchmark_torch.Loop(traced)
            _check_traces(_from_plan(plan), loop.arrays())
            theirs, ready, whole = _race(
                rounds, loop.run, partial(_from_plan, plan), partial(_whole, settings)
            )
            ratios.append((theirs / ready, theirs / whole))
            row(cell, size, ms(theirs), *_beside(ready, theirs), *_beside(whole, theirs))
    summaries: dict[str, Callable[[Sequence[float]], float]] = {
        "geometric mean": geometric_mean,
        "minimum": min,
    }
    for name, summarize in summaries.items():
        of_ready, of_whole = (f"**{times(summarize(column))}**" for column in zip(*ratios, strict=True))
        row(f"**{name}**", "", "", "", of_ready, "", of_whole)


def compare_training(rounds: int) -> None:
    heading("Training's forward and backward pass", "B, T, D, H", *(f"`nn.{cell.upper()}`" for cell in CELLS))
    ratios: dict[str, list[float]] = {cell: [] for cell in CELLS}
    for size in SIZES:
        for cell in CELLS:
            traced = rnn_core.trace(**settings_of(cell, size))
            layers = benchmark_torch.Layers(traced)
            check({"embedding": layers.run().numpy()}, traced.weight_gradients)
            step = partial(differentiate, traced.network, traced.weights, traced.feed, traced.scoring)
            theirs, ours = _race(rounds, layers.run, step)
            ratios[cell].append(theirs / ours)
        row(size, *(times(ratios[cell][-1]) for cell in CELLS))
    row("**geometric mean**", *(f"**{times(geometric_mean(ratios[cell]))}**" for cell in CELLS))


def compare_characters(rounds: int) -> None:
    """A whole step of the trainer, with its clipping and its optimizer, on the plays."""
    heading("A step of a character LSTM(256) on 32×64", "embedding", "`nn.LSTM`", "ours", "ratio")
    plays = BUILT_IN["shakespeare"].dataset()
    for features in (32, 64, 256):
        trainer = Trainer(plays, recipe_for("stream", None, {"embed_dim": features}))
        feed, objective = trainer.parts.training.take(np.arange(32))
        assert feed.batch.ids is not None
        assert objective.targets is not None
        given: dict[str, Any] = {"ids": feed.batch.ids, "targets": objective.targets}
        layers = benchmark_torch.Layers(rnn_core.trace(model=trainer.current_model(), **given))
        theirs, ours = _race(3 * rounds, layers.train, trainer.take_step)
        row(features, ms(theirs), *_beside(ours, theirs))


def compare_http(rounds: int) -> None:
    model = settings_of("lstm", (4, 50, 100, 256))
    loop = benchmark_torch.Loop(rnn_core.trace(**model))
    body = json.dumps({"ids": model.pop("ids"), "targets": model.pop("targets"), "model": model})

    def dump() -> str:
        arrays = loop.arrays()
        return json.dumps({kind: {name: a.tolist() for name, a in arrays[kind].items()} for kind in KINDS})

    with serving() as port:

        def fetch() -> bytes:
            with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
                connection.request("POST", "/api/v1/trace", body, {"Content-Type": "application/json"})
                return connection.getresponse().read()

        reply, arrays = fetch(), loop.arrays()
        _check_traces(json.loads(reply), arrays)
        theirs, ours = _race(rounds, dump, fetch)
    numbers = sum(array.size for kind in KINDS for array in arrays[kind].values())
    heading("4×50×LSTM(256) as JSON", "numbers", "reply", "PyTorch loop, `json.dumps`", "HTTP", "ratio")
    row(f"{numbers:,}", f"{len(reply) / 1e6:.0f} MB", ms(theirs), ms(ours), f"**{times(theirs / ours)}**")


def settings_of(cell: str, size: Size) -> dict[str, Any]:
    """Random words, with a target at every step."""
    rows, steps, features, units = size
    ids, targets = np.random.default_rng(0).integers(1, WORDS, (2, rows, steps)).tolist()
    model = {"cell": cell, "units": units, "embed_dim": features, "vocab_size": WORDS, "outputs": WORDS}
    return {"ids": ids, "targets": targets, **model}


def _from_plan(plan: Plan) -> dict[str, Tensors]:
    traced = run_plan(plan)
    return {kind: traced.tensors(kind) for kind in KINDS}


def _whole(settings: dict[str, Any]) -> dict[str, Tensors]:
    traced = rnn_core.trace(**settings)
    return {kind: traced.tensors(kind) for kind in KINDS}


def _check_traces(ours: Mapping[str, Mapping[str, ArrayLike]], theirs: dict[str, Tensors]) -> None:
    for kind in KINDS:
        if set(ours[kind]) != set(theirs[kind]):
            sys.exit(f"Only one side keeps these {kind}: {set(ours[kind]) ^ set(theirs[kind])}")
        check(theirs[kind], ours[kind])


def check(theirs: Mapping[str, ArrayLike], ours: Mapping[str, ArrayLike]) -> None:
    for name, expected in theirs.items():
        np.testing.assert_allclose(
            np.asarray(ours[name]),
            np.asarray(expected),
            rtol=0,
            atol=1e-4 * np.abs(expected).max(),
            err_msg=name,
        )


def _race(rounds: int, theirs: Job, *ours: Job) -> list[float]:
    """Seconds for each job. A shared machine changes speed from second to second, so the jobs take short
    turns, and each of ours is measured against PyTorch's turn in the same round.
    """
    turns = []
    for _ in range(rounds):
        benchmark_torch.flush_denormals(True)
        first = _turn(theirs)
        benchmark_torch.flush_denormals(False)
        turns.append([first, *map(_turn, ours)])
    taken = np.array(turns)
    return list(np.median(taken[:, 0]) * np.median(taken / taken[:, :1], axis=0))


def _turn(job: Job) -> float:
    """The median of as many calls as fit in one turn."""
    taken: list[float] = []
    end = time.perf_counter() + TURN_SECONDS
    while (start := time.perf_counter()) < end:
        job()
        taken.append(time.perf_counter() - start)
    return median(taken)


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    row(*["--:"] * len(columns))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def _beside(ours: float, theirs: float) -> tuple[str, str]:
    return ms(ours), times(theirs / ours)


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.{2 if seconds < 0.01 else 1 if seconds < 0.1 else 0}f} ms"


def times(ratio: float) -> str:
    return f"{ratio:.2f}×"


def main(arguments: Sequence[str] | None = None) -> None:
    sections = {
        "trace": compare_traces,
        "training": compare_training,
        "characters": compare_characters,
        "http": compare_http,
    }
    parser = argparse.ArgumentParser(description="Time the core beside PyTorch.")
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)} (default: all)")
    parser.add_argument("--rounds", type=int, default=21, help="turns for each side (default: %(default)s)")
    options = parser.parse_args(arguments)
    if not set(options.sections) <= set(sections):
        parser.error(f"the sections are {', '.join(sections)}")
    if options.rounds < 1:
        parser.error("--rounds must be 1 or more")

    threadpool_limits(1)
    benchmark_torch.use_one_thread()
    print(
        f"Python {platform.python_version()}, NumPy {version('numpy')}, PyTorch {version('torch')}, "
        f"{platform.system()} {platform.machine()}. A ratio is PyTorch's time over ours."
    )
    for name in options.sections or sections:
        sections[name](options.rounds)


if __name__ == "__main__":
    main()
