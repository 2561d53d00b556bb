"""Vocabularies as people keep them: a Keras Tokenizer, a dict or a list, or lines of text."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import from_json

from rnn_core import limits
from rnn_core.data import text
from rnn_core.data.tables.files import DataFile
from rnn_core.errors import InputError, TooLargeError
from rnn_core.importers.names import has_word
from rnn_core.importers.pickles import Call, read_pickle
from rnn_core.importers.word_tables import are_ids, read_word_table, whole_number

_NAMES = re.compile("vocab|word|char|token|stoi|itos|idx|index", re.IGNORECASE)
_LABELS = "labels?|class(es)?|classnames|tags?|category|categories|intents?"
_SETTINGS = "config|cfg|args|options|opts?|settings|h?params|(hyper)?parameters"
_NOT_WORDS = f"{_LABELS}|freqs?|frequency|frequencies|counts?|counter|features?|columns?|cols"
_LIKE_JSON = re.compile(r"""^ *(\{? *["'][^"'\n]{1,99}["'] *: *["'\d]|\[["'].{1,99}["'],)""", re.MULTILINE)
_MOST_CANDIDATES = 20
_PADDING = re.compile(r"[<\[_]+(?i:pad|padding)[>\]_]*|PAD")
_UNKNOWN = re.compile(r"[<\[_]+(unk|unknown|oov)[>\]_]*|UNK|OOV", re.IGNORECASE)


@dataclass(frozen=True)
class Vocabulary:
    ids: dict[str, int]
    tokenizer: text.TokenizerName | None = None  # if the file tells
    notes: list[str] = field(default_factory=list)
    rules: text.Rules | None = None

    @property
    def padding_id(self) -> int | None:
        return next((number for word, number in self.ids.items() if _PADDING.fullmatch(word)), None)


def read_vocabulary(data: bytes, rows: int) -> Vocabulary:
    """`rows` is the embedding's, which tells whether a list of words begins at id 0 or 1."""
    limits.BODY_BYTES.check(len(data), "vocabulary")
    if data.startswith(b"\x93NUMPY"):  # np.save of a dict: a line of header, then a pickle
        data = data[data.index(b"\n") + 1 :]
    if data[:1] == b"\x80":
        found = found_in(read_pickle(io.BytesIO(data)), rows)
    else:
        content = _decoded(data)
        if re.match(r'\s*(\{\s*"|\[\s*"|"\{)', content):
            saved = from_json(content)
            found = found_in(
                from_json(saved) if isinstance(saved, str) else saved, rows
            )  # json.dump(tokenizer.to_json())
        elif _LIKE_JSON.search(content[:1000]):
            raise InputError(
                "This is nearly JSON, but has text around it or single quotes. Write it with json.dump.",
                "vocabulary",
            )
        else:
            found = _from_lines(content.removesuffix("\n").split("\n"), rows)
    if found is None:
        raise InputError(
            'No vocabulary was found in this file. Give JSON such as {"the": 1}, with a whole number for '
            "every word, or a word a line.",
            "vocabulary",
        )
    return found


def _decoded(data: bytes) -> str:
    try:
        return DataFile(data, encoding="utf-8").text
    except InputError as error:
        if isinstance(error, TooLargeError):
            raise
        raise InputError("This vocabulary is not UTF-8 text. Save it as UTF-8.", "vocabulary") from None


def found_in(saved: Any, rows: int, *, by_name: bool = False) -> Vocabulary | None:
    """Of all in `saved` that look like one, the nearest to `rows` in size.

    In a checkpoint it is looked for `by_name`, and has to fill half of the rows.
    """
    candidates = (
        _from_tokenizer(part) if _is_tokenizer(part) else _from_collection(part, rows)
        for keys, part in _collections(saved)
        if not any(has_word(key, _NOT_WORDS) for key in keys)
        and (not by_name or _is_tokenizer(part) or _is_named_as_words(keys))
    )
    found = islice(candidates, _MOST_CANDIDATES)
    fitting = [each for each in found if not by_name or len({*each.ids.values()}) >= rows / 2]
    return min(fitting, key=lambda each: abs(len(each.ids) - rows), default=None)


def labels_in(checkpoint: Any, count: int) -> list[str]:
    """The names of a model's `count` outputs, if a list or a map of labels has as many."""
    for keys, part in _collections(checkpoint):
        if len(part) == count and any(has_word(key, _LABELS) for key in keys):
            ids = {word: at for at, word in enumerate(part)} if isinstance(part, list) else _ids_in(part)
            if ids and sorted(ids.values()) == list(range(count)):
                return sorted(ids, key=ids.__getitem__)
    return []


def _collections(saved: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each Tokenizer, list of strings, and map between strings and numbers, with the keys that lead to it."""
    waiting: list[tuple[tuple[str, ...], Any]] = [((), saved)]
    seen = set()
    for keys, part in waiting:
        if id(part) in seen:
            continue
        seen.add(id(part))
        if _is_tokenizer(part) or _is_a_list_of_words(part) or _ids_in(part):
            yield keys, part
        elif len(waiting) < 2000 and isinstance(part, dict | list | Call):
            inside = [part.state, part.items, part.arguments] if isinstance(part, Call) else part
            pairs = inside.items() if isinstance(inside, dict) else enumerate(inside)
            waiting += [
                ((*keys, str(key)), each) for key, each in pairs if isinstance(each, dict | list | Call)
            ][:200]


def _is_named_as_words(keys: tuple[str, ...]) -> bool:
    """Settings may hold a vocabulary, but `vocab_config` is none."""
    for key in reversed(keys):
        if has_word(key, _SETTINGS):
            return False
        if _NAMES.search(key):
            return True
    return False


def _is_tokenizer(part: Any) -> bool:
    return isinstance(part, dict) and isinstance(part.get("word_index"), dict | str)


def _is_a_list_of_words(part: Any) -> bool:
    return isinstance(part, list) and len(part) > 1 and all(isinstance(word, str) for word in part)


def _ids_in(part: Any) -> dict[str, int]:
    """Of a map from words to ids, or from ids to words."""
    if not isinstance(part, dict) or len(part) < 2:
        return {}
    if all(isinstance(word, str) and type(number) is int for word, number in part.items()):
        return dict(part)
    if all(isinstance(word, str) and str(number).isdecimal() for number, word in part.items()):
        return {word: int(number) for number, word in part.items()}
    if all(isinstance(word, str) and whole_number(number) is not None for word, number in part.items()):
        return {word: int(float(number)) for word, number in part.items()}
    return {}


def _from_tokenizer(state: dict[str, Any]) -> Vocabulary:
    index = state["word_index"]
    ids = {
        str(word): int(number)
        for word, number in (from_json(index) if isinstance(index, str) else index).items()
    }
    ids = {word: number for word, number in ids.items() if number < (state.get("num_words") or len(ids) + 1)}
    if (unknown := state.get("oov_token")) in ids:
        ids[text.UNKNOWN] = ids[unknown]
    given = {name: state[name] for name in ("lower", "filters", "split") if state.get(name) is not None}
    rules = TypeAdapter(text.Rules).validate_python(given)
    notes = ["Its Tokenizer has an analyzer of its own. Give tokens as lists."] * bool(state.get("analyzer"))
    return Vocabulary(ids, "characters" if state.get("char_level") else "keras_tokenizer", notes, rules)


def _from_collection(part: Any, rows: int) -> Vocabulary:
    return _from_list(part, rows) if isinstance(part, list) else _of(_ids_in(part))


def _from_lines(lines: list[str], rows: int) -> Vocabulary | None:
    if (table := read_word_table(lines, rows)) and table.numbers:
        if are_ids(list(table.numbers.values()), rows):
            return _of(table.numbers, *table.notes)
        return _from_list(
            list(table.numbers), rows, *table.notes, "The words' numbers were taken for counts."
        )
    while lines and not lines[-1].strip() and lines[-1] != " ":  # one space is a character
        lines.pop()
    return _from_list([line.strip() or line for line in lines], rows) if len(lines) > 1 else None


def _from_list(words: list[str], rows: int, *notes: str) -> Vocabulary:
    first = 0 if len(words) == rows or text.is_padding(words[0]) else 1
    return _of(
        {word: number for number, word in enumerate(words, start=first) if word},
        *notes,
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
