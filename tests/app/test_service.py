"""What surrounds the trace route: the health check, the API's description and the headers."""

import re

import pytest

pytestmark = pytest.mark.anyio


async def test_healthz(client):
    response = await client.get("/healthz")
    assert (response.status_code, response.json()) == (200, {"status": "ok"})


async def test_the_examples_in_openapi_run(client, post):
    described = (await client.get("/openapi.json")).json()
    schemas = described["components"]["schemas"]
    text = described["paths"]["/api/v1/trace"]["post"]["requestBody"]["content"]["text/plain"]["example"]
    for example in [*schemas["TraceRequest"]["examples"], text]:
        assert set(await post(example)) == set(schemas["TraceReply"]["required"])


async def test_every_reference_in_openapi_resolves(client):
    response = await client.get("/openapi.json")
    referred = set(re.findall(r'"\$ref":"#/components/schemas/([^"]+)"', response.text))
    assert (
        {"TraceRequest", "TraceReply", "ErrorReply"}
        <= referred
        <= set(response.json()["components"]["schemas"])
    )


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", "/healthz"),
        ("POST", "/api/v1/trace"),
        ("GET", "/nowhere"),
        ("HEAD", "/static/any/plotly.min.js"),
    ],
)
async def test_every_response_keeps_scripts_to_this_server(client, method, path):
    headers = (await client.request(method, path)).headers
    policy = dict(rule.split(" ", 1) for rule in headers["content-security-policy"].split("; "))
    assert policy["default-src"] == "'self'"
    assert "unsafe" not in policy["script-src"]
    assert policy["frame-ancestors"] == "'none'"
    assert headers["x-content-type-options"] == "nosniff"
