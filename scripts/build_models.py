"""Trains the built-in models, and writes them to rnn_core/model/shipped. See docs/models.md.

python -m scripts.build_models [--data FOLDER] [ID ...]

Each is chosen on a validation split. The test examples are looked at once, for the score on its card.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from rnn_core.data.for_models.backtest import backtest
from rnn_core.model import native, shipped
from rnn_core.model.trained import Model
from rnn_core.training import translations
from rnn_core.training.recipe import Recipe
from rnn_core.training.trainer import Trainer
from scripts import media_plans, model_plans, puzzle_plans
from scripts.model_plans import ModelPlan

PLANS = model_plans.PLANS | puzzle_plans.PLANS | media_plans.PLANS


def build(plan: ModelPlan, folder: Path) -> Model:
    dataset, test = plan.data(folder)
    trainer = Trainer(dataset, replace(Recipe(**plan.recipe), max_seconds=3600))
    for progress in trainer.run():
        print(f"\r{progress.seconds:4.0f} s  {progress.held_out.measure.value:.4f}", end="", flush=True)
    model = plan.finish(trainer.best_model())
    assert model.card.score is not None
    print(f"\rvalidation {model.card.score.value:.4f} at step {trainer.best_step} of {progress.step}")

    # Half precision halves the files. The score is that of the rounded weights.
    weights = {name: weight.astype(np.float16).astype(np.float32) for name, weight in model.weights.items()}
    model = replace(model, weights=weights)
    if dataset.line:
        return replace(
            model, card=replace(model.card, score=backtest(model, dataset.line).score, **plan.card)
        )
    score = trainer.parts.judge_of(test or trainer.parts.test)(model.network, weights, 64).measure
    card = replace(model.card, score=score, **plan.card | plan.opening(test))
    if card.overlap:
        answers, references = translations.translated(model, test, 16)
        card = replace(card, overlap=translations.overlap(answers, references))
        if len(answers) < len(test):  # a sentence with several translations counts once
            exact = translations.exact_match(answers, references)
            card = replace(card, score=replace(score, value=exact, examples=len(answers)))
    return replace(model, card=card)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ids", nargs="*", help=f"of {', '.join(PLANS)} (default: all)")
    parser.add_argument("--data", type=Path, default=Path("data"), help="holds the public data sets")
    options = parser.parse_args()
    threadpool_limits(1)
    for model_id in options.ids or PLANS:
        model = build(PLANS[model_id], options.data)
        shipped.path_of(model_id).write_bytes(native.to_bytes(model, "float16"))
        print(model_id, model.card.score)


if __name__ == "__main__":
    main()
