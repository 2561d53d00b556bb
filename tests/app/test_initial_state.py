"""A first state may be given as one number."""

import pytest

pytestmark = pytest.mark.anyio

RUN = {"texts": ["hello my name", "what"], "model": {"cell": "lstm", "units": 3}}


async def test_one_number_fills_every_row_and_unit(post):
    short = await post(RUN | {"initial_state": {"rnn0.h": 0.5, "rnn0.c": -1}})
    long = await post(RUN | {"initial_state": {"rnn0.h": [[0.5] * 3] * 2, "rnn0.c": [[-1] * 3] * 2}})
    assert short["values"]["rnn0.h0"] == [[0.5] * 3] * 2
    assert (short["values"], short["gradients"]) == (long["values"], long["gradients"])


@pytest.mark.parametrize("state", [1e300, True, "0.5", [0.5], [[0.5]]])
async def test_anything_else_is_refused_at_its_place(post, state):
    [problem] = (await post(RUN | {"initial_state": {"rnn0.h": state}}, 422))["detail"]
    assert problem["loc"][:3] == ["body", "initial_state", "rnn0.h"]
