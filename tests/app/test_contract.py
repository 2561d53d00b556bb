"""Generated requests get no 500, and no reply that the API's description does not allow.

RNN_LENS_EXAMPLES=200 makes the run a long one.
"""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from app.main import create_app
from app.questions import QUESTIONS

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]
AT = {"name": "rnn0.h", "index": [0, 1, 0]}
NEEDED = {
    "explain": AT,
    "check": AT,
    "influence": AT,
    "parity": {"model": "sentiment", "expected": "0.1 0.9"},
}
APP = create_app()
schema = schemathesis.openapi.from_asgi("/openapi.json", APP)
schema.config.seed = 0
schema.config.phases.update(phases=["examples", "fuzzing"])
# Valid requests to these take seconds each. test_training.py holds their events to the schema.
schema = schema.exclude(path_regex="^/api/v1/train")


@pytest.fixture(autouse=True)
def _own_folder(app):
    """`APP` is made on import, before the tests have their own data folder."""
    APP.state.services = app.state.services


@schema.parametrize()
@settings(
    max_examples=int(os.environ.get("RNN_LENS_EXAMPLES", "5")),
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=list(HealthCheck),
)
def test_the_api_keeps_its_word(case):
    case.call_and_validate(checks=CHECKS)
    # Few generated bodies make sense as a whole. So each field is also tried in a request that does.
    name = case.path.rpartition("/")[2]
    if isinstance(case.body, dict) and name in (*QUESTIONS, "trace"):
        for field in [{}, *({key: value} for key, value in case.body.items())]:
            case.body = {"texts": ["a b c", "b"]} | NEEDED.get(name, {}) | field
            case.call_and_validate(checks=CHECKS)
