"""Reads a request's body, within the size limit."""

from typing import Any, TypeVar

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json
from starlette.requests import ClientDisconnect

from app.errors import Refusal
from rnn_core import TooLargeError, limits

Schema = TypeVar("Schema", bound=BaseModel)


async def read_body(request: Request) -> bytes:
    limits.BODY_BYTES.check(int(request.headers.get("content-length", 0)))
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            limits.BODY_BYTES.check(len(body))
    except ClientDisconnect:
        raise Refusal(422, "The body ended early. Send it again.", "incomplete", "body") from None
    return bytes(body)


def is_declared_json(request: Request) -> bool:
    return (
        request.headers.get("content-type", "").partition(";")[0].strip().lower().endswith(("/json", "+json"))
    )


def decode(body: bytes) -> str:
    try:
        return body.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        message = f"Byte {error.start} of the body is not UTF-8. Save the text as UTF-8 and send it again."
        raise Refusal(422, message, "encoding", "body") from None


def parse_json(text: str) -> Any:
    # Once parsed, "[0]," takes fifty times its four bytes. Counting punctuation costs next to nothing.
    limits.JSON_VALUES.check(text.count(",") + 1)
    limits.JSON_PARTS.check(sum(map(text.count, "[{:")))
    try:
        return from_json(text)
    except ValueError as error:
        message = f"The body is not valid JSON: {error}. Mend it there, or send plain text as text/plain."
        raise Refusal(422, message, "json_invalid", "body") from None


def validate(schema: type[Schema], content: Any) -> Schema:
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        faults = error.errors(include_input=False, include_url=False)
        for fault in faults:
            if isinstance(cause := fault.get("ctx", {}).get("error"), TooLargeError):
                raise cause from None
        raise RequestValidationError(
            [{**fault, "loc": ("body", *fault["loc"])} for fault in faults]
        ) from None
