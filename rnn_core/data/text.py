"""Text to tokens, and tokens to ids."""

import string
import unicodedata
from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import regex

from rnn_core.data import subwords

TokenizerName: TypeAlias = Literal[
    "words", "characters", "subwords", "keras_tokenizer", "keras_text_vectorization"
]

PADDING, START, END, UNKNOWN = "<pad>", "<start>", "<end>", "[UNK]"

# Persian and the Indic scripts write zero-width joiners inside words. \X keeps a composed emoji whole.
# A flag is a pair of \p{RI}; left to \X, a long row of them is counted again from its start for each.
_WORD_OR_SYMBOL = regex.compile(
    r"[\p{L}\p{M}\p{N}]+(?:['\u200c\u200d][\p{L}\p{M}\p{N}]+)*|\p{RI}{2}|(?![\s\p{Cc}\p{Cf}])\X"
)
_CHARACTER = regex.compile(r"\p{RI}{2}|\X")
_LINE_BREAK = regex.compile(r"\r\n?|\n")
_MARK = regex.compile(r"\p{P}")
_VISIBLE = regex.compile(r"[^\s\p{Cc}\p{Cf}]")
_PILE_OF_ACCENTS = regex.compile(r"\p{M}{31}")
_UNSPACED_RUN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{4}")
_KERAS_FILTERS = string.punctuation.replace("'", "") + "\t\n"
_MARKS_TO_SPACES = str.maketrans(dict.fromkeys(_KERAS_FILTERS, " "))
_LOWER_AND_STRIP_ASCII = str.maketrans(string.ascii_uppercase, string.ascii_lowercase, string.punctuation)


def _composed(text: str) -> str:
    """One spelling for é, however it was typed. Sorting more accents than any language piles up is slow."""
    return text if _PILE_OF_ACCENTS.search(text) else unicodedata.normalize("NFC", text)


def words(text: str) -> list[str]:
    return _WORD_OR_SYMBOL.findall(_composed(text.lower()).replace("’", "'"))


def characters(text: str) -> list[str]:
    return _CHARACTER.findall(_composed(text.removeprefix("\ufeff").rstrip("\r\n")))


def keras_tokenizer(text: str) -> list[str]:
    """The legacy `Tokenizer`: punctuation becomes a space, and only spaces divide."""
    return [word for word in text.lower().translate(_MARKS_TO_SPACES).split(" ") if word]


def keras_text_vectorization(text: str) -> list[str]:
    """`TextVectorization`: punctuation is deleted, and only ASCII is lower-cased or counts as space."""
    return regex.findall(r"[^ \t\n\r\v\f]+", text.translate(_LOWER_AND_STRIP_ASCII))


TOKENIZERS: dict[TokenizerName, Callable[[str], list[str]]] = {
    "words": words,
    "characters": characters,
    "subwords": words,  # until a vocabulary says how to divide them
    "keras_tokenizer": keras_tokenizer,
    "keras_text_vectorization": keras_text_vectorization,
}


def token_noun(tokenizer: TokenizerName) -> str:
    return {"characters": "character", "subwords": "sub-word"}.get(tokenizer, "word")


def split(text: str, tokenizer: TokenizerName, known: Container[str] = ()) -> list[str]:
    """A model that was trained on a file's own tokens may know “u.s.” whole, which `words` would cut up."""
    if tokenizer == "subwords" and known:
        return [piece for word in words(text) for piece in subwords.divided(word, known)]
    if tokenizer != "words" or not known:
        return TOKENIZERS[tokenizer](text)
    return [
        token for piece in text.lower().split() for token in ([piece] if piece in known else words(piece))
    ]


def running(text: str, tokenizer: TokenizerName, known: Container[str] = ()) -> list[str]:
    """Of running text, in which a line break is a token too."""
    first, *others = _LINE_BREAK.split(text)
    tokens = split(first, tokenizer, known)
    for line in others:
        tokens += ["\n", *split(line, tokenizer, known)]
    return tokens


@dataclass(frozen=True)
class Rules:
    """The options of the Keras Tokenizer that came with a model."""

    lower: bool = True
    filters: str = _KERAS_FILTERS
    split: str = " "


def split_as_imported(
    text: str, tokenizer: TokenizerName, known: Container[str], rules: Rules | None
) -> list[str]:
    """Other people's code goes through a text by code points, and composes no accents."""
    if rules and rules.lower:
        text = text.lower()
    if tokenizer == "characters":
        pieces = _CHARACTER.findall(text.removeprefix("\ufeff").rstrip("\r\n"))
        return [token for piece in pieces for token in ([piece] if piece in known else piece)]
    if rules and tokenizer == "keras_tokenizer":
        divided = text.translate(str.maketrans(dict.fromkeys(rules.filters, rules.split)))
        return [word for word in divided.split(rules.split or " ") if word]
    return split(text, tokenizer, known)


def build_vocabulary(
    rows: Iterable[Iterable[str]], tokenizer: TokenizerName, reserved: Iterable[str] = ()
) -> dict[str, int]:
    """Token → id, in the tokenizer's own order. Id 0 is padding."""
    counts = Counter(token for row in rows for token in row)  # in first-seen order
    order = list(counts)
    if tokenizer == "keras_tokenizer":
        order.sort(key=lambda token: -counts[token])
    elif tokenizer == "keras_text_vectorization":
        order = [UNKNOWN, *sorted(order, key=lambda token: (counts[token], token), reverse=True)]
    return {token: number for number, token in enumerate(dict.fromkeys([*reserved, *order]), start=1)}


class FixedVocabulary(dict[str, int]):
    """A stored model's, which nothing changes. Every trace needs it the other way round too."""

    @cached_property
    def by_id(self) -> dict[int, str]:
        return words_by_id(dict(self))

    @cached_property
    def bounds(self) -> tuple[int, int]:
        return id_bounds(dict(self))


def id_bounds(vocabulary: Mapping[str, int]) -> tuple[int, int]:
    if isinstance(vocabulary, FixedVocabulary):
        return vocabulary.bounds
    return min(vocabulary.values(), default=0), max(vocabulary.values(), default=0)


def words_by_id(vocabulary: Mapping[str, int]) -> dict[int, str]:
    """Unknown words share their stand-in's id, which belongs to the first word that has it."""
    if isinstance(vocabulary, FixedVocabulary):
        return vocabulary.by_id
    return {number: word for word, number in reversed(list(vocabulary.items()))}


def entries_for(words: Iterable[str], vocabulary: Mapping[str, int]) -> dict[str, int]:
    """Those of `words` that the vocabulary has, in the order of their ids."""
    found = sorted((vocabulary[word], word) for word in words if word in vocabulary)
    return {word: number for number, word in found}


def lines(text: str) -> list[str]:
    """A sentence a line, without the blank ones. `str.splitlines` would also divide at U+0085."""
    return [line for line in _LINE_BREAK.split(text) if is_visible(line)]


def is_visible(text: str) -> bool:
    return _VISIBLE.search(text) is not None


def is_unspaced(token: str) -> bool:
    """Whether this looks like several words of a script that puts no spaces between them."""
    return _UNSPACED_RUN.search(token) is not None


@dataclass(frozen=True)
class Spacing:
    """The marks that are written without a space before them, and those without one after."""

    tight_before: str = ""
    tight_after: str = ""

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Spacing":
        """Learned, since it differs by language: French puts a space before “?”, and English does not."""
        before, after = Counter[str](), Counter[str]()
        for text in texts:
            for match in _MARK.finditer(text):
                for votes, neighbour in (
                    (before, text[match.start() - 1 : match.start()]),
                    (after, text[match.end() : match.end() + 1]),
                ):
                    if neighbour:
                        votes[match[0]] += -1 if neighbour.isspace() else 1
        return cls(*("".join(sorted(+votes)) for votes in (before, after)))

    def spaced(self, tokens: Sequence[str], tokenizer: TokenizerName, after: str = "") -> list[str]:
        """Each token as it is written, with any space before it. They follow the token `after`, if any."""
        if tokenizer == "characters":
            return list(tokens)
        tight_before, tight_after = {*self.tight_before, "\n"}, {*self.tight_after, "\n", ""}
        written = []
        for previous, token in zip([after, *tokens], tokens, strict=False):
            if tokenizer == "subwords" and subwords.goes_on(token):
                written.append(token.removeprefix(subwords.GOES_ON))
            elif token in tight_before or previous in tight_after or _is_elided(previous, tokenizer):
                written.append(token)
            else:
                written.append(f" {token}")
        return written

    def join(self, tokens: Sequence[str], tokenizer: TokenizerName = "words") -> str:
        return "".join(self.spaced(tokens, tokenizer))


def _is_elided(token: str, tokenizer: TokenizerName) -> bool:
    """As in “l'”. Only sub-words end a word there."""
    return tokenizer == "subwords" and len(token) > 1 and token.endswith("'")


def is_padding(token: str) -> bool:
    """Whether this is one of the names that people give to the padding."""
    return bool(regex.fullmatch(r"(?i)[<\[_]*(pad|padding|mask|blank|null)[>\]_]*|", token))
