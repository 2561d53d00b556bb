"""Data sets of the sizes that tutorials use: python -m scripts.benchmark_data

Each is made up in the shape of a public one, uploaded to a new server, and trained on, while somebody types.
"""

import io
import json
import os
import tempfile
import threading
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np
import psutil
from PIL import Image

from scripts.live_server import running

random = np.random.default_rng(0)


def reviews(rows: int) -> bytes:
    words = np.array(["".join(random.choice(list("etaoinshrdlu"), 2 + at % 7)) for at in range(60_000)])
    drawn = words[random.zipf(1.2, (rows, 240)).clip(1, len(words)) - 1].tolist()
    texts = (f'"{" ".join(row[:120])}, ""so"".<br /><br />{" ".join(row[120:])}"' for row in drawn)
    lines = (f"{text},{['positive', 'negative'][at % 2]}" for at, text in enumerate(texts))
    return "\n".join(["review,sentiment", *lines]).encode()


def climate(rows: int) -> bytes:
    times = (np.datetime64("2009-01-01T00:10:00") + np.arange(rows) * 600).astype(str).tolist()
    values = 500 + 20 * np.sin(np.arange(rows) / 23)[:, None] + random.normal(size=(rows, 14))
    header = ",".join(f'"{name}"' for name in ["Date Time", *(f"q{at} (unit)" for at in range(14))])
    lines = (
        f"{time[8:10]}.{time[5:7]}.{time[:4]} {time[11:]},{','.join(map(str, row))}"
        for time, row in zip(times, (values / np.arange(1, 15) ** 0.7).round(2).tolist(), strict=True)
    )
    return "\n".join([header, *lines]).encode()


def pixels(rows: int) -> bytes:
    pictures = np.zeros((rows, 28, 28), np.uint8)
    pictures[:, 4:24, 6:22] = random.integers(0, 256, (rows, 20, 16)) * (random.random((rows, 20, 16)) < 0.5)
    names = np.array([str(number) for number in range(256)], object)
    lines = (f"{at % 10},{','.join(names[row.ravel()])}" for at, row in enumerate(pictures))
    return "\n".join([",".join(["label", *(f"pixel{at}" for at in range(784))]), *lines]).encode()


def photos(count: int) -> bytes:
    photo, archive = io.BytesIO(), io.BytesIO()
    grain = Image.fromarray(random.integers(0, 256, (600, 800, 3), np.uint8)).resize((4000, 3000))
    with zipfile.ZipFile(archive, "w") as files:
        for at in range(count):
            if at < 8:
                grain.rotate(10 * at).save(photo := io.BytesIO(), "JPEG", quality=80)
            files.writestr(f"{['cats', 'dogs'][at % 2]}/{at}.jpg", photo.getvalue())
    return archive.getvalue()


SETS: dict[str, tuple[Callable[[int], bytes], int]] = {
    "Reviews, as IMDB": (reviews, 50_000),
    "A series of 14 columns, as Jena": (climate, 420_000),
    "Pictures in a table, as MNIST": (pixels, 60_000),
    "Photos of 12 megapixels, in a zip": (photos, 300),
}


@contextmanager
def watching(address: str, pid: int) -> Iterator[tuple[list[float], list[int]]]:
    """The seconds that each keystroke takes, and the memory of the server with its children."""
    waits, sizes, done = list[float](), list[int](), threading.Event()

    def watch() -> None:
        server = psutil.Process(pid)
        with httpx.Client(base_url=address, trust_env=False) as client:
            while not done.wait(0.1):
                asked = {"model": "opinion", "texts": [f"not bad {len(waits)}"], "drawing": {}}
                waits.append(client.post("trace", json=asked).elapsed.total_seconds())
                with suppress(psutil.NoSuchProcess):
                    sizes.append(sum(each.memory_info().rss for each in [server, *server.children(True)]))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield waits, sizes
    finally:
        done.set()
        watcher.join()


def measure(path: Path) -> str:
    with (
        running() as (port, pid),
        watching(address := f"http://127.0.0.1:{port}/api/v1/", pid) as (waits, sizes),
    ):
        client = httpx.Client(base_url=address, timeout=600, trust_env=False)

        def upload(store: str) -> dict[str, str]:
            with path.open("rb") as file:
                return dict(
                    client.post("datasets", files={"file": file}, data={"store": store})
                    .raise_for_status()
                    .json()
                )

        started = time.perf_counter()
        upload("false")
        previewed = time.perf_counter()
        with client.stream("POST", "train", json={"dataset": upload("true")["id"]}) as events:
            next(line for line in events.iter_lines() if line and json.loads(line).get("step"))
        training = time.perf_counter()
    times = f"{previewed - started:.1f} s | {training - previewed:.1f} s"
    return f"{times} | {max(sizes) / 2**20:,.0f} MiB | {1000 * np.percentile(waits, 95):.0f} ms"


def main() -> None:
    print("| | rows | file | previewed | then training | peak memory | 95% of keystrokes |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["RNN_LENS_DATA"] = folder
        for title, (make, rows) in SETS.items():
            for count in (rows // 10, rows):
                size = (path := Path(folder, "set.csv")).write_bytes(make(count))
                print(f"| {title} | {count:,} | {size / 1e6:.0f} MB | {measure(path)} |", flush=True)


if __name__ == "__main__":
    main()
