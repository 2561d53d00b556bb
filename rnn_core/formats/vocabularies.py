"""Vocabularies as people keep them: a Keras Tokenizer, a dict or a list, or lines of text."""

import io
import re
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json

from rnn_core import limits
from rnn_core.data import text
from rnn_core.datasets.tables import decode
from rnn_core.errors import InputError
from rnn_core.formats.pickles import Call, read_pickle

_NAMES = re.compile("vocab|word|char|token|stoi|itos|idx|index", re.IGNORECASE)
_UNKNOWN = re.compile(r"[<\[_]+(unk|unknown|oov)[>\]_]*|UNK|OOV", re.IGNORECASE)


@dataclass(frozen=True)
class Vocabulary:
    ids: dict[str, int]
    tokenizer: text.TokenizerName | None = None  # if the file tells
    notes: list[str] = field(default_factory=list)


def read_vocabulary(data: bytes, rows: int) -> Vocabulary:
    """`rows` is the embedding's, which tells whether a list of words begins at id 0 or 1."""
    limits.BODY_BYTES.check(len(data), "vocabulary")
    if data.startswith(b"\x93NUMPY"):  # np.save of a dict: a line of header, then a pickle
        data = data[data.index(b"\n") + 1 :]
    if data[:1] == b"\x80":
        found = found_in(read_pickle(io.BytesIO(data)), rows)
    else:
        content = decode(data, "utf-8")
        if re.match(r'\s*(\{\s*"|\[\s*"|"\{)', content):
            saved = from_json(content)
            found = found_in(
                from_json(saved) if isinstance(saved, str) else saved, rows
            )  # json.dump(tokenizer.to_json())
        else:
            found = _from_lines(content.removesuffix("\n").split("\n"), rows)
    if found is None:
        raise InputError(
            'No vocabulary was found in this file. Give JSON such as {"the": 1}, or a word a line.',
            "vocabulary",
        )
    return found


def found_in(saved: Any, rows: int, *, by_name: bool = False) -> Vocabulary | None:
    """The first thing in `saved` that looks like one. In a checkpoint, only `by_name`."""
    waiting = [(saved, not by_name)]
    for part, is_named in waiting:
        if isinstance(part, dict) and "word_index" in part:
            return _from_tokenizer(part)
        if is_named and (found := _from_collection(part, rows)):
            return found
        inner: Any = (
            enumerate([part.state, part.items, part.arguments])
            if isinstance(part, Call)
            else part.items()
            if isinstance(part, dict)
            else enumerate(part)
        )
        if len(waiting) < 2000:
            waiting += [
                (each, is_named or bool(_NAMES.search(str(key))))
                for key, each in inner
                if isinstance(each, dict | list | Call) and not re.search("freq|count", str(key))
            ][:200]
    return None


def _from_tokenizer(state: dict[str, Any]) -> Vocabulary:
    index = state["word_index"]
    ids = {
        str(word): int(number)
        for word, number in (from_json(index) if isinstance(index, str) else index).items()
    }
    ids = {word: number for word, number in ids.items() if number < (state.get("num_words") or len(ids) + 1)}
    if (unknown := state.get("oov_token")) in ids:
        ids[text.UNKNOWN] = ids[unknown]
    notes = [
        "Its Tokenizer keeps capitals or other punctuation than Keras's usual one. Give tokens as lists."
    ] * (state.get("lower") is False or len(state.get("filters", "x" * 33)) != 33)
    return Vocabulary(ids, "characters" if state.get("char_level") else "keras_tokenizer", notes)


def _from_collection(part: Any, rows: int) -> Vocabulary | None:
    if isinstance(part, list) and len(part) > 1 and all(isinstance(word, str) for word in part):
        return _from_list(part, rows)
    if not isinstance(part, dict) or len(part) < 2:
        return None
    if all(isinstance(word, str) and type(number) is int for word, number in part.items()):
        return _of(dict(part))
    if all(isinstance(word, str) and str(number).isdecimal() for number, word in part.items()):
        return _of({word: int(number) for number, word in part.items()})
    return None


def _from_lines(lines: list[str], rows: int) -> Vocabulary | None:
    pairs = [re.fullmatch(r"(.+?)[\t ,;]+(\d{1,9})\s*", line) for line in lines if line.strip()]
    ids = {pair[1]: int(pair[2]) for pair in pairs if pair}
    # A second column is the id if no two are alike, and otherwise a count.
    if len(ids) >= max(2, len(pairs) - 1):
        is_ids = len(set(ids.values())) == len(ids) and max(ids.values()) <= len(ids) + 10
        return _of(ids) if is_ids else _from_list(list(ids), rows)
    while lines and not lines[-1]:
        lines.pop()
    return _from_list([line.strip() or line for line in lines], rows) if len(lines) > 1 else None


def _from_list(words: list[str], rows: int) -> Vocabulary:
    first = 0 if len(words) == rows or text.is_padding(words[0]) else 1
    return _of(
        {word: number for number, word in enumerate(words, start=first) if word},
        f"The list of words was numbered from {first}.",
    )


def _of(ids: dict[str, int], *notes: str) -> Vocabulary:
    limits.WORDS.check(len(ids), "vocabulary")
    ids = {word: number for word, number in ids.items() if 0 <= number <= limits.WORDS.most}
    if unknown := next(
        filter(_UNKNOWN.fullmatch, (word for word in ids if word not in ("unk", "oov"))), None
    ):
        ids[text.UNKNOWN] = ids[unknown]
    is_letters = sum(len(word) == 1 for word in ids) > 0.9 * len(ids) - 3 > 0
    return Vocabulary(ids, "characters" if is_letters else None, list(notes))
