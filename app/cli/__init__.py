"""The `rnn-lens` command."""

import argparse
import os
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlencode

import uvicorn

from ..config import PREFIX, Config, read_config
from ..paths import PACKAGE


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    # These are imported late, or --help would wait for NumPy.
    if list(arguments[:1]) == ["train"]:
        from . import train

        return train.main(arguments[1:])
    if list(arguments[:1]) == ["inspect"]:
        return _inspect(arguments[1:])

    parser = argparse.ArgumentParser(
        prog="rnn-lens",
        description="See every number inside a recurrent network.",
        epilog="In a terminal: rnn-lens train FILE, and rnn-lens inspect FILE.",
    )
    parser.add_argument("model", nargs="?", type=Path, metavar="MODEL_FILE", help="a model to open")
    parser.add_argument(
        "--host", default="127.0.0.1", help="0.0.0.0 lets other machines in (default: %(default)s)"
    )
    parser.add_argument("--port", type=int, default=8000, help="(default: %(default)s)")
    parser.add_argument("--workers", type=int, default=1, help="server processes (default: %(default)s)")
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="a domain name to answer to, such as a proxy's",
    )
    parser.add_argument("--token", help="only those who have it may use the server")
    parser.add_argument(
        "--embed-in", action="append", default=[], metavar="SITE", help="a site whose pages may embed these"
    )
    parser.add_argument("--lessons", type=Path, metavar="FOLDER", help="lesson files of your own")
    parser.add_argument("--classroom", action="store_true", help="nobody may change what is stored")
    parser.add_argument("--max-stored", type=int, metavar="MIB", help="a cap on models and data sets (4096)")
    parser.add_argument("--max-data", type=int, metavar="MIB", help="the largest data file (256)")
    parser.add_argument("--root-path", metavar="PATH", help="where a proxy serves it, such as /lens")
    parser.add_argument("--no-browser", action="store_true", help="do not open the page")
    parser.add_argument("--version", action="version", version=version("rnn-lens"))
    options = parser.parse_args(arguments)
    if not 1 <= options.port <= 65535:
        parser.error("--port must be between 1 and 65535")
    if options.workers < 1:
        parser.error("--workers must be 1 or more")

    if options.lessons and not options.lessons.is_dir():
        parser.error("--lessons must be a folder")

    config = _configure(options)
    _check_address(options.host, options.port)
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(options.host, options.host)
    url = f"http://{f'[{host}]' if ':' in host else host}:{options.port}/"
    if config.token:
        url += f"?{urlencode({'token': config.token})}"
    if options.model:
        from .models import store

        url += f"#v=1&model={store(options.model)}"
    print(f"RNN Lens is at {url} (Ctrl+C stops it)", flush=True)
    if config.root_path:
        print(
            f"Its pages work only through a proxy that serves this address as {config.root_path}/", flush=True
        )
    elif options.host == "0.0.0.0":
        print("Share, in the page, gives the address for other machines.", flush=True)
    if not options.no_browser and not config.root_path:
        threading.Thread(target=_open_when_ready, args=(host, options.port, url), daemon=True).start()
    uvicorn.run(
        f"{PACKAGE}.main:create_app",
        factory=True,
        host=options.host,
        port=options.port,
        workers=options.workers,
        root_path=config.root_path,
        log_level="warning",
        access_log=False,
        timeout_keep_alive=30,  # a pause for thought should not cost a new connection
        timeout_graceful_shutdown=2,  # or it would wait for every training run to end
    )


def _inspect(arguments: Sequence[str]) -> None:
    from .models import inspect

    try:
        inspect(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # `| head` has read enough. Python would flush once more as it leaves.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _configure(options: argparse.Namespace) -> Config:
    """A flag overrides its variable."""
    flags = {
        "hosts": ",".join([read_config().hosts, *options.allow_host]),
        "listening": options.host,
        "lessons": options.lessons and options.lessons.absolute(),
        "classroom": options.classroom or None,
        "max_stored": options.max_stored,
        "token": options.token,
        "embed_in": ",".join(options.embed_in) or None,
        "max_data": options.max_data,
        "root_path": options.root_path and f"/{options.root_path.strip('/')}".rstrip("/"),
    }
    os.environ.update({PREFIX + name.upper(): str(flag) for name, flag in flags.items() if flag is not None})
    # Each process keeps to one thread, so more would only be started to lie idle.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    return read_config()


def _check_address(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        sys.exit(f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port or --host.")


def _open_when_ready(host: str, port: int, url: str) -> None:
    for _ in range(300):
        try:
            socket.create_connection((host, port), timeout=1).close()
        except OSError:
            time.sleep(0.1)
        else:
            webbrowser.open(url)
            return
