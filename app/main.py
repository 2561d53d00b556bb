"""Assembles the web application."""

import mimetypes
import os
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from threadpoolctl import threadpool_limits

from app import errors, openapi
from app.origins import SameOriginOnly
from app.paths import STATIC
from app.routes import (
    datasets,
    diagnosing,
    explaining,
    inputs,
    lessons,
    models,
    pages,
    teaching,
    trace,
    training,
    units,
    wiring,
)
from app.security import SecurityHeaders
from app.services import Services
from app.storage.folder import data_folder


class _Application(FastAPI):
    def openapi(self) -> dict[str, Any]:
        described = super().openapi()
        described["components"]["schemas"] |= openapi.components()
        return described


def create_app() -> FastAPI:
    # The matrices are small and requests come side by side, so BLAS's own threads only get in the way.
    threadpool_limits(1)
    # Some Windows registries call .js text/plain, and browsers then refuse to load the modules.
    mimetypes.add_type("text/javascript", ".js")

    app = _Application(
        title="RNN Lens",
        version=version("rnn-lens"),
        summary="Every value and gradient inside a recurrent network.",
        docs_url=None,  # FastAPI's own pages load from a CDN
        redoc_url=None,
    )
    app.state.services = Services(data_folder())
    errors.install(app)
    app.add_middleware(SameOriginOnly, hosts=os.environ.get("RNN_LENS_HOSTS", "").split(","))
    app.add_middleware(SecurityHeaders)
    for routes in (
        trace,
        wiring,
        explaining,
        units,
        models,
        diagnosing,
        inputs,
        datasets,
        training,
        lessons,
        teaching,
        pages,
    ):
        app.include_router(routes.router)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.mount("/vendor/plotly", StaticFiles(packages=[("plotly", "package_data")]))
    app.mount("/vendor/swagger", StaticFiles(packages=[("fastapi_swagger", "resources")]))
    return app
