"""Assembles the web application."""

import asyncio
import gc
import logging
import multiprocessing
import signal
import sys
import threading
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from threadpoolctl import threadpool_limits

from rnn_core import limits

from .config import read_config
from .http import assets, errors, openapi
from .http.admission import Admission
from .http.answers import Compression, SharedAnswers
from .http.origins import SameOriginOnly
from .http.security import SecurityHeaders
from .http.tokens import TokenRequired
from .questions import QUESTIONS
from .routes import (
    cells,
    datasets,
    diagnosing,
    edits,
    explaining,
    inputs,
    language,
    lessons,
    models,
    pages,
    states,
    teaching,
    trace,
    training,
    units,
    wiring,
)
from .services import Services
from .storage import scratch


class _Application(FastAPI):
    def openapi(self) -> dict[str, Any]:
        described = super().openapi()
        described["components"]["schemas"] |= openapi.components()
        return described


def _end_with_parent() -> None:
    """With --workers, the parent stops its children only if it has time to."""
    if parent := multiprocessing.parent_process():
        parent.join()
        signal.raise_signal(signal.SIGTERM)


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """A request that Ctrl+C cuts short is no fault, and needs no traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))


def create_app() -> FastAPI:
    # The matrices are small and requests come side by side, so BLAS's own threads only get in the way.
    threadpool_limits(1)
    # A light request waits for the interpreter many times. Beside a heavy one, the usual 5 ms would add up.
    sys.setswitchinterval(0.0005)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    logging.getLogger("uvicorn.error").addFilter(_is_worth_logging)
    config = read_config()
    limits.allow_data(config.max_data)

    app = _Application(
        title="RNN Lens",
        version=version("rnn-lens"),
        summary="Every value and gradient inside a recurrent network.",
        docs_url=None,  # FastAPI's own pages load from a CDN
        redoc_url=None,
    )
    app.state.services = Services(config, {"trace", *QUESTIONS})
    errors.install(app, pages.missing)
    # From the inside outward.
    app.add_middleware(Compression)
    app.add_middleware(SharedAnswers, app.state.services.version_of)
    app.add_middleware(Admission)
    app.add_middleware(assets.Assets)
    if config.token:
        app.add_middleware(TokenRequired, config.token, bool(config.embedders))
    app.add_middleware(SameOriginOnly, config.hosts.split(","), config.listening, bool(config.embedders))
    app.add_middleware(SecurityHeaders, config.embedders)
    for routes in (
        trace,
        cells,
        wiring,
        explaining,
        units,
        states,
        language,
        models,
        diagnosing,
        edits,
        inputs,
        datasets,
        training,
        lessons,
        teaching,
        pages,
    ):
        app.include_router(routes.router)
    scratch.clear_abandoned()
    gc.freeze()  # or every full collection would walk through all that was imported
    return app
