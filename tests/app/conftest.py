import httpx
import pytest

from app.main import create_app


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
def app():
    return create_app()


@pytest.fixture
async def client(app):
    async with httpx.AsyncClient(
        transport=httpx.ASGITransport(app), base_url="http://lens.localhost"
    ) as client:
        yield client


@pytest.fixture
def post(client):
    """Sends a dict as JSON, and text or bytes as `curl -d` does. Checks the status and gives the reply."""

    async def post(body, status=200, *, content_type="application/x-www-form-urlencoded", **query):
        sent = {"content": body, "headers": {"content-type": content_type}}
        response = await client.post(
            "/api/v1/trace", params=query, **{"json": body} if type(body) is dict else sent
        )
        assert response.status_code == status, response.text[:1000]
        return response.json()

    return post
