"""Whether a plain file is one running text, such as a play, or a list with an example on each line."""

import re
from statistics import median

from rnn_core.data import text
from rnn_core.data.sets.dataset import LONGEST, Example

# With its line break. A long line is divided after a space, if it has one.
_LINE = re.compile(rf".{{0,{LONGEST}}}\n|.{{1,{LONGEST}}}\Z|.{{1,{LONGEST}}} |.{{1,{LONGEST}}}")
_ENDS_A_SENTENCE = re.compile(r"""[.!?…。]["'”’)]*\s*$""")
_SENTENCE_IN_A_LINE = re.compile(r"\w\w[.!?] +\w")
_SAMPLE = 200_000  # characters


def why_it_runs_on(content: str) -> str:
    """Empty for what looks like a list."""
    sample = re.sub(r"\r\n?", "\n", content[:_SAMPLE]).strip()
    lines = text.lines(sample)
    if not lines or median(map(len, lines)) > LONGEST:
        return "its lines are whole paragraphs" if lines else ""
    if sum(line[0] in " \t" for line in lines) > len(lines) / 5 and any(line[0] != " " for line in lines[1:]):
        return "many of its lines are indented"
    if sum(len(line.split()) for line in lines) < 3 * len(lines):
        return ""
    blocks = re.split(r"\n\s*\n", sample)
    if len(blocks) >= 3 and 1.5 <= len(lines) / len(blocks) <= 30:
        return "blank lines divide it into paragraphs"
    unfinished = sum(not _ENDS_A_SENTENCE.search(line) for line in lines)
    if unfinished > len(lines) / 2 and len(_SENTENCE_IN_A_LINE.findall(sample)) > len(lines) / 5:
        return "its sentences run across its line breaks"
    return ""


def as_lines(content: str) -> list[Example]:
    """Joined again, they are the text."""
    return [Example(line) for line in _LINE.findall(re.sub(r"\r\n?", "\n", content))]


def joined(lines: list[Example]) -> str:
    return "".join(str(line.source) for line in lines)
