"""The workbench as a widget. The page sends its requests through the kernel, so no server is needed."""

import gzip
from functools import cache
from typing import Any

from anywidget import AnyWidget
from fastapi.exceptions import RequestValidationError
from traitlets import Unicode

from rnn_core import InputError, Model, Trace
from rnn_core.tracing.plan import make_plan
from rnn_core.tracing.run import run_plan

from ..http import assets, bodies
from ..http.errors import problems_in, refusal_for
from ..pages import notebook_workbench
from ..questions import QUESTIONS
from ..replies.descriptions import described
from ..replies.drawing import drawing
from ..replies.trace import json_response, trace_reply
from ..routes import diagnosing, edits, explaining, units, wiring  # noqa: F401, they register the questions
from ..schemas.library import ModelSummary
from ..schemas.request import TraceRequest, request_for

_MODEL_ID = "notebook"


class Workbench(AnyWidget):
    _esm = assets.content("js/notebook/widget.js").decode()
    # In JupyterLab, the still picture before it steps aside for as long as the widget lives.
    _css = ".jp-OutputArea-child:has(+ .jp-OutputArea-child .rnn-lens) { display: none; }"
    stamp = Unicode(assets.STAMP).tag(sync=True)  # the browser keeps one copy of the page for all widgets

    def __init__(self, trace: Trace) -> None:
        super().__init__()
        self._settings = trace.plan.settings
        self.on_msg(self._reply)

    def __repr__(self) -> str:
        return "The live workbench needs a running kernel."

    def _reply(self, _: Any, message: dict[str, Any], __: Any) -> None:
        status, content = 200, b""
        try:
            content = (
                _page()
                if message["route"] == "page"
                else _packed(self._answer(message["route"], message["body"]))
            )
        except InputError as error:
            refusal = refusal_for(error)
            status, content = refusal.status, _packed({"detail": [refusal.problem]})
        except RequestValidationError as error:
            status, content = 422, _packed({"detail": problems_in(error.errors())})
        except Exception:
            status, content = 500, _packed(None)
            raise
        finally:
            self.send({"id": message["id"], "status": status}, [content])

    def _answer(self, route: str, body: Any) -> Any:
        if route == "opening":
            model = self._settings.model
            models = [ModelSummary(**described(model, _MODEL_ID)).model_dump()] if model else []
            return {"request": request_for(self._settings, _MODEL_ID), "models": models}
        if route == "edits":
            return edits.new_places(body, self._open)
        if route != "trace":
            return QUESTIONS[route].prepared(body, self._open)[1]()
        asked = bodies.validate(TraceRequest, body)
        traced = run_plan(make_plan(asked.settings(self._open)))
        return trace_reply(traced, {}) | {"drawing": asked.drawing and drawing(traced, asked.drawing)}

    def _open(self, _: str) -> Model:
        assert self._settings.model
        return self._settings.model


def _packed(content: Any) -> bytes:
    return gzip.compress(json_response(content).body, 1)


@cache
def _page() -> bytes:
    return gzip.compress(notebook_workbench().encode(), 5)
