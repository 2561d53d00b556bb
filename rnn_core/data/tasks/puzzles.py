"""Generated tasks, each of which needs one kind of memory."""

from collections.abc import Callable
from itertools import accumulate
from random import Random

from rnn_core.data.sets.dataset import Example

_EXAMPLES = 6000


def generated(make: Callable[[Random], Example], count: int = _EXAMPLES, seed: int = 0) -> list[Example]:
    random = Random(seed)
    return [make(random) for _ in range(count)]


def recall(random: Random, distractors: int) -> Example:
    """A letter, then digits. Name the letter."""
    letter = random.choice("abcdefgh")
    return Example(letter + "".join(random.choices("0123456789", k=distractors)), letter)


def counting(random: Random) -> Example:
    """At each step, which of a and b has come more often? Long runs take the count far from 0."""
    letters: list[str] = []
    while len(letters) < 16:
        first, second = random.sample("ab", 2)
        run = random.randint(1, 9)
        letters += [first] * run + [second] * max(1, run + random.randint(-2, 2))
    leads = accumulate(1 if letter == "a" else -1 for letter in letters)
    return Example(letters, ["a" if lead > 0 else "b" if lead < 0 else "even" for lead in leads])


def parity(random: Random, length: int = 20) -> Example:
    """At each step, has the number of ones so far been even or odd?"""
    bits = random.choices([0, 1], k=length)
    return Example([str(bit) for bit in bits], ["odd" if ones % 2 else "even" for ones in accumulate(bits)])


def flip_flop(random: Random, length: int = 40) -> Example:
    """Three switches. A turns the first on, a turns it off, and a dot does nothing. Say how they stand."""
    switches, pulses, answers = dict(zip("abc", "abc", strict=True)), [], []
    for _ in range(length):
        pulse = random.choice("AaBbCc") if random.random() < 0.3 else "."
        if pulse != ".":
            switches[pulse.lower()] = pulse
        pulses.append(pulse)
        answers.append("".join(switches.values()))
    return Example(pulses, answers)


def key_value(random: Random) -> Example:
    """Twelve pairs of a letter and a number, then one of those letters. Name its number."""
    pairs = {key: str(random.randint(1, 16)) for key in random.sample("abcdefghijklmnop", 12)}
    asked = random.choice(list(pairs))
    return Example(" ".join([*(f"{key} {value}" for key, value in pairs.items()), asked]), pairs[asked])


def reverse(random: Random, length: int | None = None) -> Example:
    """3 to 20 digits. Say them from the last to the first."""
    digits = "".join(random.choices("0123456789", k=length or random.randint(3, 20)))
    return Example(digits, digits[::-1])


def brackets(random: Random) -> Example:
    """Half are balanced. The others have one bracket turned round, or two that have changed places."""
    marks: list[str] = []
    for _ in range(random.randint(2, 9)):
        # A pair around any balanced stretch keeps the whole balanced.
        depths = [0, *accumulate({"(": 1, ")": -1}[mark] for mark in marks)]
        start = random.randrange(len(depths))
        ends = [
            at
            for at in range(start, len(depths))
            if depths[at] == depths[start] <= min(depths[start : at + 1])
        ]
        stop = random.choice(ends)
        marks = [*marks[:start], "(", *marks[start:stop], ")", *marks[stop:]]
    if random.random() < 0.5:
        while _is_balanced(marks):
            for at in random.sample(range(len(marks)), random.choice([1, 2])):
                marks[at] = "(" if marks[at] == ")" else ")"
    answer = "balanced" if _is_balanced(marks) else "unbalanced"
    for _ in range(random.randint(0, 4)):
        marks.insert(random.randint(0, len(marks)), "x")
    return Example("".join(marks), answer)


def _is_balanced(marks: list[str]) -> bool:
    depths = list(accumulate({"(": 1, ")": -1}[mark] for mark in marks))
    return min(depths) >= 0 and depths[-1] == 0


_THINGS = ["film", "food", "service", "room", "story", "camera", "battery", "music", "screen", "ending"]
_QUALITIES = {
    True: ["good", "great", "nice", "excellent", "wonderful", "perfect", "amazing"],
    False: ["bad", "awful", "poor", "terrible", "boring", "slow", "disappointing"],
}


def negation(random: Random) -> Example:
    """“not bad” is praise, and after “but” only the second half counts."""

    def clause() -> tuple[str, bool]:
        is_good, denial = random.random() < 0.5, random.choice(["", "", "", "not", "not", "never"])
        degree = random.choice(["", "", "very", "really", "so"])
        words = ["the", random.choice(_THINGS), random.choice(["is", "was"]), denial, degree]
        return " ".join(filter(None, [*words, random.choice(_QUALITIES[is_good])])), is_good != bool(denial)

    sentence, is_praise = clause()
    if random.random() < 0.4:
        sentence = f"{clause()[0]} but {sentence}"
    return Example(sentence, "positive" if is_praise else "negative")
