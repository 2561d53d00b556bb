"""A run, or a race, as the events that app/schemas/training.py describes."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeAlias

from rnn_core import InputError, Model, limits
from rnn_core.analysis.states.forming import Forming
from rnn_core.cells import TYPED, title_of
from rnn_core.data.sets.dataset import Dataset
from rnn_core.data.tasks.builtin import BUILT_IN
from rnn_core.training import race
from rnn_core.training.cards import one_of_each, vectors_of
from rnn_core.training.recipe import Recipe, recipe_for
from rnn_core.training.snapshots import CHARTED_ROWS, SAMPLES, snapshot
from rnn_core.training.trainer import Progress, Trainer, train_together

from .. import classroom
from ..http.errors import Refusal, refusal_for
from ..schemas.training import Attending, Job, Racer, TypedCell
from ..storage.datasets import Datasets
from ..storage.models import Models

Event: TypeAlias = dict[str, Any]

_EARLY_LOOKS = 30  # all are reported, since that is when most changes


def error_event(error: InputError | Refusal, model_id: str | None = None) -> Event:
    refusal = refusal_for(error) if isinstance(error, InputError) else error
    return {"event": "error", "model": model_id, "status": refusal.status, "detail": [refusal.problem]}


class Session:
    """One trainer, or one for each cell of a race."""

    def __init__(self, job: Job) -> None:
        self._asked = asked = job.asked
        self._dataset = dataset = Datasets(job.config).open(asked.dataset, asked.distractors)
        self._built_in = built_in = BUILT_IN.get(asked.dataset)
        choices = (built_in.recipe if built_in else {}) | asked.choices()
        recipe = recipe_for(dataset.task, dataset.kind, choices)
        most = classroom.PARAMETERS if job.config.classroom else limits.TRAINED
        if asked.race:
            trainers = [_racer(at, cell, dataset, recipe, most) for at, cell in enumerate(asked.race)]
        else:
            trainers = [Trainer(dataset, recipe, most)]
        self._titles = _titles(trainers)
        self._ids = dict(zip(trainers, job.models, strict=True))
        self._models = Models(job.config)
        self._models.check_room_to_train(sum(trainer.network.parameters for trainer in trainers))

        held_out = trainers[0].held_out
        self._samples = one_of_each(held_out, SAMPLES) if dataset.medium else held_out[:SAMPLES]
        self._maps = {each: Forming(dataset, held_out, each.current_model()) for each in trainers}
        typed = None if dataset.medium else (asked.probe or "").strip()
        self._probe: Any = typed or (built_in and built_in.probe) or self._samples[0].source
        try:
            snapshot(trainers[0].current_model(), dataset, [], self._probe)
        except InputError as error:
            if not typed:
                raise
            raise InputError(f"The probe cannot be read. {error}", "probe") from None

    def events(self, is_stopped: Callable[[], bool]) -> Iterator[Event]:
        reported_at = 0.0
        for look, trainers in enumerate(train_together(list(self._ids), is_stopped)):
            if look == 0:
                yield from map(self._start, trainers)
            seconds = trainers[0].looks[-1].seconds
            has_ended = any(trainer.ending for trainer in trainers)
            if look < _EARLY_LOOKS or has_ended or seconds > reported_at * 1.02 + 0.15:
                reported_at = seconds
                for trainer in trainers:
                    yield self._progress(trainer, trainer.looks[-1], trainer.current_model())
        # All are saved before any is reported, since a slow listener would hold up the others.
        yield from [self._saved(trainer) for trainer in self._ids]
        if self._asked.race:
            runners = [race.Runner.of(self._titles[trainer], trainer) for trainer in self._ids]
            yield {"event": "verdict", **vars(race.outcome(runners))}

    def _start(self, trainer: Trainer) -> Event:
        dataset = self._dataset
        return {
            "event": "start",
            "model": self._ids[trainer],
            "title": self._titles[trainer],
            "data": dataset.name,
            "task": dataset.task,
            "recipe": trainer.recipe.described() | {"batch_size": trainer.batch_size},
            "parameters": trainer.network.parameters,
            "examples": len(trainer.examples),
            "held_out": len(trainer.held_out),
            "baseline_loss": trainer.parts.judge.baseline_loss,
            "samples": [[dataset.written(part)[:4000] for part in sample] for sample in self._samples],
            "medium": dataset.medium,
            "vectors": vectors_of(self._samples),
            "line": dataset.line and dataset.line.tail(CHARTED_ROWS),
        }

    def _progress(self, trainer: Trainer, look: Progress, model: Model) -> Event:
        return {
            "event": "progress",
            "model": self._ids[trainer],
            **{name: value for name, value in vars(look).items() if name != "held_out"},
            "held_out_loss": look.held_out.loss,
            "score": look.held_out.measure,
            **vars(snapshot(model, self._dataset, self._samples, self._probe)),
            "map": self._maps[trainer].look(model),
        }

    def _saved(self, trainer: Trainer) -> Event:
        model_id, name = self._ids[trainer], self._asked.name
        if name and self._asked.race:
            name = f"{name}, {self._titles[trainer]}"
        try:
            model = trainer.best_model()
            card = replace(
                model.card,
                name=name or self._models.unused_name(model.card.name),
                description=self._built_in.description if self._built_in else "",
            )
            self._models.save_trained(model_id, replace(model, card=card))
        except (InputError, Refusal) as error:
            return error_event(error, model_id)
        return {
            "event": "done",
            "model": model_id,
            "name": card.name,
            "score": card.score,
            "ending": trainer.ending,
            "message": f"{trainer.account()} {card.weaknesses}".strip(),
            "best_step": trainer.best_step,
            "overlap": card.overlap,
            "by_length": trainer.kept.look.held_out.by_length,
            "kept": self._progress(trainer, trainer.kept.look, model),
        }


def _racer(at: int, cell: Racer, dataset: Dataset, recipe: Recipe, most: limits.Limit) -> Trainer:
    if isinstance(cell, Attending):
        recipe = replace(recipe, attention=cell.attention)
    elif isinstance(cell, TypedCell):
        recipe = replace(recipe, equations=cell.equations)
    else:
        recipe = replace(recipe, cell=cell, equations=None)
    try:
        return Trainer(dataset, recipe, most)
    except InputError as error:
        if error.where[:1] == ("equations",):
            error.where = ("race", at, "equations")
        raise


def _titles(trainers: list[Trainer]) -> dict[Trainer, str]:
    typed = list(dict.fromkeys(each.recipe.equations for each in trainers if each.recipe.kind == TYPED))
    differ_in_attention = len({trainer.recipe.attention for trainer in trainers}) > 1
    titles = {}
    for trainer in trainers:
        recipe, title = trainer.recipe, title_of(trainer.recipe.kind)
        if recipe.kind == TYPED:
            title = "Your cell" if len(typed) == 1 else f"Your cell {typed.index(recipe.equations) + 1}"
        if differ_in_attention:
            title += " alone" if recipe.attention == "none" else f" with {recipe.attention} attention"
        titles[trainer] = title
    return titles
