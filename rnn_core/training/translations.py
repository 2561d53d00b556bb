"""How near an encoder-decoder's own answers come to the right ones."""

from collections import defaultdict

from rnn_core.data import text
from rnn_core.data.sets.dataset import Example
from rnn_core.model.trained import Model
from rnn_core.tracing.generated import written
from rnn_core.tracing.plan import make_plan
from rnn_core.tracing.stored import settings_for
from rnn_core.training.encoding import tokens_of
from rnn_core.training.overlap import bleu, chrf


def translated(model: Model, examples: list[Example], rows: int) -> tuple[list[str], list[list[str]]]:
    """For each different source, the greedy answer, and all the right ones. `rows` are run at a time."""
    references: dict[str, list[str]] = defaultdict(list)
    for source, answer in examples:
        references[str(source)].append(str(answer).replace("’", "'"))  # as the tokenizer spells it
    interface = model.interface
    sources = [tokens_of(source, interface.tokenizer, interface.vocabulary) for source in references]
    answers = []
    for at in range(0, len(sources), rows):
        answers += written(make_plan(settings_for(model, texts=sources[at : at + rows])))
    return answers, list(references.values())


def overlap(answers: list[str], references: list[list[str]]) -> dict[str, float]:
    return {"BLEU": bleu(answers, references), "chrF": chrf(answers, references)}


def exact_match(answers: list[str], references: list[list[str]]) -> float:
    """The share that equals any of its references, but for case and spacing."""
    pairs = zip(answers, references, strict=True)
    return sum(text.words(said) in map(text.words, right) for said, right in pairs) / len(answers)
