"""Sub-words: a common word is one token, and a rare one is spelt in pieces, as in “read ##ing”."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Container
from itertools import pairwise

GOES_ON = "##"  # marks a piece that continues a word
_LONGEST_PIECE = 24


def goes_on(token: str) -> bool:
    return token.startswith(GOES_ON) and token != GOES_ON


def divided(word: str, known: Container[str]) -> list[str]:
    """Each piece is the longest known one that fits. A letter that is not known stands alone."""
    pieces: list[str] = []
    start = 0
    while start < len(word):
        # After an apostrophe a new word begins: "l'eau" is "l'" and "eau".
        mark = GOES_ON if start and not (start > 1 and word[start - 1] == "'") else ""
        stop = min(len(word), start + _LONGEST_PIECE)
        while stop > start + 1 and mark + word[start:stop] not in known:
            stop -= 1
        pieces.append(mark + word[start:stop])
        start = stop
    return pieces


def learned(words: Counter[str], most: int) -> list[str]:
    """By byte-pair encoding (Sennrich et al. 2016): from letters, join the commonest pair again and again."""
    spellings = [divided(word[: 4 * _LONGEST_PIECE], ()) for word in words]
    weights = list(words.values())
    pieces = dict.fromkeys(piece for spelling in spellings for piece in spelling)
    counts, holders = Counter[tuple[str, str]](), defaultdict[tuple[str, str], set[int]](set)
    commonest: list[tuple[int, tuple[str, str]]] = []  # a heap. An entry is stale once its count has changed.

    def count(number: int, sign: int) -> None:
        for pair in pairwise(spellings[number]):
            if goes_on(pair[1]):
                counts[pair] += sign * weights[number]
                holders[pair].add(number)
                heapq.heappush(commonest, (-counts[pair], pair))

    for number in range(len(spellings)):
        count(number, 1)
    while commonest and len(pieces) < most:
        negative, pair = heapq.heappop(commonest)
        if -negative == counts[pair] > 1:
            joined = pair[0] + pair[1].removeprefix(GOES_ON)
            pieces[joined] = None
            for number in holders.pop(pair):
                count(number, -1)
                spellings[number] = _with_pair_joined(spellings[number], pair, joined)
                count(number, 1)
    return list(pieces)


def _with_pair_joined(spelling: list[str], pair: tuple[str, str], joined: str) -> list[str]:
    shorter: list[str] = []
    for piece in spelling:
        if shorter and (shorter[-1], piece) == pair:
            shorter[-1] = joined
        else:
            shorter.append(piece)
    return shorter
