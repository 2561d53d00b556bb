"""Telling plain text from JSON, and reading each as it was meant."""

import json

import pytest

pytestmark = pytest.mark.anyio

TWO_LINES = {
    "plain": "café au\nlait x",
    "crlf": "café au\r\nlait x\r\n",
    "blank_lines": "\n\ncafé au\n \t\nlait x\n\n",
    "bom": "\ufeffcafé au\nlait x",
    "two_files_joined": "\ufeffcafé au\r\n\ufeff\r\nlait x",
}


@pytest.mark.parametrize("body", TWO_LINES.values(), ids=TWO_LINES)
async def test_text_is_a_sentence_a_line(post, body):
    assert (await post(body))["tokens"] == [["café", "au"], ["lait", "x"]]


@pytest.mark.parametrize(
    ("body", "tokens"),
    [
        ("a+b=c&d%20", ["a", "+", "b", "=", "c", "&", "d", "%", "20"]),
        ("[1]", ["[", "1", "]"]),
        ("42", ["42"]),
        ("{laughs} ok", ["{", "laughs", "}", "ok"]),
        ("<s> 你好 שלום 👍🏽", ["<", "s", ">", "你好", "שלום", "👍🏽"]),
    ],
)
async def test_text_is_taken_as_it_is(post, body, tokens):
    reply = await post(body)
    assert (reply["tokens"], reply["warnings"]) == ([tokens], [])


async def test_query_options_equal_the_json_settings(post):
    as_text = await post("a b c\nd", cell="gru", units=3, max_len=2)
    request = {"texts": ["a b c", "d"], "model": {"cell": "gru", "units": 3}, "batch": {"max_len": 2}}
    assert as_text == await post(request)


@pytest.mark.parametrize("content_type", ["text/plain", "application/json; charset=utf-8"])
@pytest.mark.parametrize("start", ["", "\ufeff", "\r\n  "])
async def test_a_json_object_is_a_request_however_it_is_declared(post, content_type, start):
    reply = await post(start + json.dumps({"texts": ["a 👍"]}), content_type=content_type)
    assert reply["tokens"] == [["a", "👍"]]


@pytest.mark.parametrize("body", ['{"texts": ["a"],}', "{'texts': ['a']}", "'{texts:[a]}'"])
async def test_broken_json_is_refused_if_declared_and_else_read_with_a_warning(post, body):
    refused = await post(body, 422, content_type="application/json")
    assert refused["detail"][0]["type"] == "json_invalid"
    assert [warning["code"] for warning in (await post(body))["warnings"]] == ["read_as_text"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("text", ["café", "it’s"])
async def test_another_encoding_is_refused_and_not_misread(post, text, encoding):
    assert "UTF-8" in (await post(text.encode(encoding), 422))["detail"][0]["msg"]


@pytest.mark.parametrize("body", ["", " \r\n\n", "\ufeff", "{}"])
async def test_an_empty_body_is_refused(post, body):
    assert "nothing to read" in (await post(body, 422))["detail"][0]["msg"]


@pytest.mark.parametrize("query", [{"units": "0"}, {"units": "many"}, {"cell": "cnn"}, {"unit": "3"}])
async def test_a_wrong_query_option_is_named(post, query):
    assert (await post("a", 422, **query))["detail"][0]["loc"] == ["query", *query]


async def test_query_options_beside_json_are_refused_and_not_ignored(post):
    assert "plain text only" in (await post({"texts": ["a"]}, 422, units=3))["detail"][0]["msg"]
