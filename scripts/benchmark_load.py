"""A class on one server, as Markdown: python -m scripts.benchmark_load"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from random import Random
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import httpx
import orjson

from scripts.live_server import running
from scripts.measuring import Answer, ask, resident, spread

PEOPLE, SECONDS = 60, 60
_TABLE = b"".join(b"%d,%d.5\n" % (at, at % 97) for at in range(100_000))


def _new_word() -> str:
    """Or the server would answer from its cache."""
    return uuid4().hex[:8]


def _heavy() -> dict[str, Any]:
    text = " ".join([_new_word(), *(f"w{at}" for at in range(199))])
    return {"texts": [text] * 8, "model": {"cell": "lstm", "units": 1024}, "include": []}


def _setting(random: Random) -> dict[str, Any]:
    """What the page sends after one change to its first screen."""
    model = {
        "cell": random.choice(["rnn", "gru", "lstm"]),
        "units": random.randint(2, 6),
        "seed": random.randrange(999),
    }
    texts = ["hello my name is", _new_word(), "my name is", "slim shady"]
    return {"texts": texts, "batch": {"max_len": 3}, "model": model, "drawing": {"row": 0}}


def _class(port: int, seconds: int) -> list[Answer]:
    start = time.perf_counter()

    def person(number: int) -> list[Answer]:
        """Time is counted from when a change was due, so that a slow answer cannot excuse the next."""
        random, answers = Random(number), []
        for second in range(seconds):
            due = start + second + random.random()
            time.sleep(max(0, due - time.perf_counter()))
            answer = ask(port, "trace", _setting(random))
            answers.append(answer._replace(seconds=time.perf_counter() - due))
        return answers

    with ThreadPoolExecutor(PEOPLE) as pool:
        return [answer for answers in pool.map(person, range(PEOPLE)) for answer in answers]


@contextmanager
def _training(port: int) -> Iterator[None]:
    asked = {"dataset": "names", "max_seconds": 600, "patience": 1000}
    with httpx.stream("POST", f"http://127.0.0.1:{port}/api/v1/train", json=asked, timeout=60) as reply:
        lines = reply.iter_lines()
        model = orjson.loads(next(lines))["model"]
        (reader := threading.Thread(target=list, args=(lines,))).start()
        yield
        ask(port, f"train/{model}/stop", {})
        reader.join()


@contextmanager
def _repeating(job: Callable[[], Answer]) -> Iterator[None]:
    ended = threading.Event()

    def repeat() -> None:
        while not ended.is_set():
            assert job().status < 300

    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(repeat)
        yield
        ended.set()
        outcome.result()


def _all_train(port: int) -> None:
    def person(number: int) -> tuple[int, bool]:
        task = ["negation", "names", "digits", "sunspots", "dates", "brackets"][number % 6]
        events = list(map(orjson.loads, ask(port, "train", {"dataset": task}).content.splitlines()))
        return events[0].get("place", 0), events[-1].get("event") == "done"

    start = time.perf_counter()
    with ThreadPoolExecutor(PEOPLE) as pool:
        places, finished = zip(*pool.map(person, range(PEOPLE)), strict=True)
    print(
        f"\n{PEOPLE} train at once: {len(set(places) - {0})} places in line, {sum(finished)} finished, "
        f"the last after {time.perf_counter() - start:.0f} s."
    )


def _memory(port: int, process: int) -> None:
    random, sizes = Random(0), []
    for number in range(10_001):
        assert ask(port, "trace", _setting(random)).status == 200
        if number in (1000, 5000, 10_000):
            sizes.append(f"{resident(process):.0f} MiB after {number:,}")
    print(f"\nMemory, over requests that all differ: {', '.join(sizes)}.")


def main() -> None:
    def report(title: str, answers: list[Answer]) -> None:
        failed = sum(answer.status != 200 for answer in answers)
        print(
            f"| {title} | {len(answers):,} | {failed} | {spread([each.seconds for each in answers])} |",
            flush=True,
        )

    with TemporaryDirectory() as folder:
        os.environ["RNN_LENS_DATA"] = folder
        print("| Meanwhile | traces | errors | median | 95% within |\n|---|--:|--:|--:|--:|")
        with running() as (port, _):
            with _training(port):
                report("A model trains", _class(port, SECONDS))
            with _repeating(lambda: ask(port, "trace", _heavy())):
                report("Traces near the limit of work, one after another", _class(port, SECONDS // 3))
            with _repeating(lambda: ask(port, "datasets", _TABLE, store="false")):
                report("Series of 100,000 rows are read, one after another", _class(port, SECONDS // 3))
        with running("--workers", "2") as (port, _), _training(port):
            report("A model trains, with `--workers 2`", _class(port, SECONDS // 3))
        with running("--classroom") as (port, _):
            _all_train(port)
        with running() as (port, process):
            _memory(port, process)


if __name__ == "__main__":
    main()
