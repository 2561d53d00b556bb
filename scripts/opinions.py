"""Sentences whose verdict turns on word order, which the public reviews alone do not teach."""

from pathlib import Path
from random import Random

import yaml

from rnn_core.data.sets.dataset import Example

_WORDS = yaml.safe_load((Path(__file__).parent / "data" / "opinion_words.yaml").read_bytes())
_LABELS = {True: "positive", False: "negative"}


def generated(count: int, real: list[Example], seed: int = 0) -> list[Example]:
    """Some halves of a contrast are short ones of the `real` reviews, which brings in their words."""
    writer = _Writer(Random(seed), real)
    return [Example(writer.sentence(at % 2 == 0), _LABELS[at % 2 == 0]) for at in range(count)]


class _Writer:
    def __init__(self, random: Random, real: list[Example]) -> None:
        self._random = random
        self._reviews: dict[bool, list[str]] = {}
        for source, label in real:
            if len(str(source).split()) <= 7 and " but " not in str(source):
                self._reviews.setdefault(label == "positive", []).append(str(source).rstrip(".!"))

    def sentence(self, is_praise: bool) -> str:
        one, form = self._one, self._random.random()
        first, second = self._half(not is_praise), self._half(is_praise)
        if form < 0.42:
            text = self._clause(is_praise, 0.55)
        elif form < 0.54:
            text = f"{self._clause(is_praise, 0.4)}{one(' and|,|, and')} {self._clause(is_praise, 0.4)}"
        elif form < 0.8:
            text = f"{first}{one('|,')} {one('but|but|but|but|but|yet|however|however,|but still')} {second}"
        elif form < 0.88:
            text = f"{self._expectation(not is_praise)}{one(' but|, but|, but| and|, instead')} {second}"
        elif form < 0.94:
            text = f"{one('although|although|though|even though|while')} {first}{one(',|,|')} {second}"
        else:
            obstacle = f"the {self._word('qualities', not is_praise)} {self._word('things')}"
            text = one(
                f"despite {obstacle}, {second}|despite {obstacle} {second}|{second} despite {obstacle}"
            )
        return " ".join(text.split()).replace(" ,", ",") + one("||.|.|!")

    def _half(self, is_praise: bool) -> str:
        is_real = bool(self._reviews) and self._random.random() < 0.25
        return self._random.choice(self._reviews[is_praise]) if is_real else self._clause(is_praise, 0.25)

    def _expectation(self, is_praise: bool) -> str:
        quality, verb = self._word("qualities", is_praise), self._word("reactions", is_praise).split("/")[0]
        return self._one(
            f"I {self._one('expected to|thought I would|wanted to|was ready to')} {verb} {self._thing()}|"
            f"I {self._one('thought|heard|was told|feared|hoped')} {self._thing()} would be {quality}|"
            f"{self._one('I expected|expected|I was expecting')} {self._one('a|something')} {quality} "
            f"{self._word('things')}"
        )

    def _clause(self, is_praise: bool, denial: float) -> str:
        if self._random.random() < 0.14:
            return self._word("sayings", is_praise)
        is_denied = self._random.random() < denial
        text = self._denied(not is_praise) if is_denied else self._plain(is_praise)
        return f"{text} {self._word('asides') if self._random.random() < 0.2 else ''}"

    def _plain(self, kind: bool) -> str:
        one, word, thing = self._one, self._word, self._thing()
        quality = self._quality(
            kind, "||||very|really|so|just|quite|absolutely|a bit|simply|totally|surprisingly"
        )
        return one(
            f"{thing} {one('is|was|was|looks|felt|tasted|were|are|turned out')} {quality}|"
            f"{thing} was {quality}|{quality}|{one('|a|what a')} {word('qualities', kind)} {word('things')}|"
            f"{one('I|I|we')} {one('|||really')} {word('reactions', kind).split('/')[1]} {thing}|"
            f"{thing} {word('deeds', kind).split('/')[1]}|"
            + one(
                f"{one('I am|I was|we were')} {word('feelings', kind)}|"
                f"{one('lots of|nothing but')} {word('nouns', kind)}"
            )
        )

    def _denied(self, kind: bool) -> str:
        one, word, thing = self._one, self._word, self._thing()
        quality = self._quality(kind, "|||||very|really|so|that|too|exactly|even|remotely")
        is_not = one("is not|was not|isn't|wasn't|wasn't|weren't|aren't|was never|was hardly|is far from")
        i_do_not = one(
            "did not|didn't|didn't|don't|do not|can't|cannot|couldn't|wouldn't|would not|won't|never"
        )
        does_not = one("did not|didn't|doesn't|does not|never|won't|hasn't|hardly")
        i_am_not = one("I am not|I'm not|I wasn't|we were not|we weren't|I was never|can't say I was")
        reaction, deed = (one(word(name, kind).replace("/", "|")) for name in ("reactions", "deeds"))
        text = one(
            f"{thing} {is_not} {quality}|{thing} {is_not} {quality}|{one('not|not|never|nothing')} {quality}|"
            f"{one('not a|it is not a|never a|hardly a|not one')} {word('qualities', kind)} {word('things')}|"
            f"{one('I|I|we')} {i_do_not} {one('|||really')} {reaction} {thing}|{thing} {does_not} {deed}|"
            + one(
                f"{i_am_not} {word('feelings', kind)}|nothing about {thing} was {quality}|"
                f"{one('|I had|there was|it has')} {one('no|no|zero|hardly any|without any')} "
                f"{word('nouns', kind)}"
            )
        )
        return f"{text} {one('||||||at all|at all|one bit|once')}"

    def _quality(self, kind: bool, degrees: str) -> str:
        quality = self._word("qualities", kind)
        return quality if quality.startswith(("a ", "the ", "my ")) else f"{self._one(degrees)} {quality}"

    def _thing(self) -> str:
        """Some are nonsense, so that a word which the model does not know comes to mean nothing."""
        name = (
            self._word("things")
            if self._random.random() < 0.8
            else "".join(self._random.sample("bdklmraeiou", 7))
        )
        return self._one(f"it|it|this|the {name}|the {name}|the {name}|this {name}|our {name}|my {name}")

    def _word(self, kind: str, is_praise: bool | None = None) -> str:
        listed = _WORDS[kind] if is_praise is None else _WORDS[kind][_LABELS[is_praise]]
        return str(self._random.choice(listed.split(", ")))

    def _one(self, choices: str) -> str:
        return self._random.choice(choices.split("|"))
