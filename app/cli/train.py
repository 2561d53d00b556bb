"""The `rnn-lens train` command."""

import argparse
import io
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from rnn_core import InputError, Model, limits
from rnn_core.checks import counted
from rnn_core.data.sets.dataset import Dataset
from rnn_core.data.sets.hints import Hints
from rnn_core.data.sets.reading import read_dataset
from rnn_core.data.tasks.builtin import BUILT_IN, DISTRACTORS
from rnn_core.model import native
from rnn_core.training.measuring import FEW_EXAMPLES
from rnn_core.training.recipe import recipe_for
from rnn_core.training.trainer import Trainer

from ..config import read_config
from ..http import bodies, faults
from ..http.errors import Refusal
from ..schemas.library import DatasetUpload
from ..schemas.training import Architecture, Method, TrainRequest
from ..storage.folder import new_id, write_whole
from ..storage.models import Models, rescued
from ..workers.signals import asked_to_stop


def main(arguments: Sequence[str]) -> None:
    options = _parser().parse_args(arguments)
    threadpool_limits(1)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a label may be beyond the terminal's encoding
    try:
        asked = _asked(vars(options))
        dataset, usual = _dataset(options)
        if options.output and not options.output.parent.is_dir():
            raise InputError(
                f"There is no folder {options.output.parent}. Make it, or choose another --output."
            )
        if (
            options.output
            and options.output.exists()
            and not (options.output.is_file() and options.output.suffix == ".safetensors")
        ):
            raise InputError(
                f"{options.output} exists, and is no .safetensors file. Choose another --output."
            )
        trainer = Trainer(dataset, recipe_for(dataset.task, dataset.kind, usual | asked.choices()))
        if not options.output:
            _models().check_room_to_train(trainer.network.parameters)
        with asked_to_stop() as stopping:
            _train(trainer, stopping.is_set)
            model = trainer.best_model()
            saved = _save(model, asked.name, options.output)
            with suppress(OSError):  # the terminal may be gone, which is why saving comes first
                print(*_summary(trainer, model), saved, sep="\n", flush=True)
    except RequestValidationError as error:
        [fault, *_] = error.errors()
        sys.exit(faults.sentence(fault).replace("This setting", _flag(fault["loc"][-1])))
    except Refusal as refusal:
        sys.exit(str(refusal.problem["msg"]))
    except InputError as error:
        sys.exit(
            f"{error}"
            + "".join(
                f" (See {_flag(name)}.)"
                for name in error.where[:1]
                if name in vars(options) and name != "file"
            )
        )
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}. Check the path, and the space on the disk.")


def _models() -> Models:
    return Models(read_config().model_copy(update={"classroom": False}))


def _flag(name: str | int) -> str:
    return f"--{name}".replace("_", "-")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rnn-lens train", description="Train a model. Ctrl+C stops, and saves it as far as it got."
    )
    parser.add_argument("file", metavar="FILE", help=f"a data file, or one of: {', '.join(BUILT_IN)}")
    parser.add_argument("--output", type=Path, help="write the model here, not into the data folder")
    parser.add_argument("--name", help="what the Models page calls it")
    parser.add_argument("--max-data", type=int, metavar="MIB", help="the largest data file (256)")
    parser.add_argument("--distractors", type=int, default=DISTRACTORS, metavar="N", help="for recall")

    groups: dict[str, type[BaseModel]] = {
        "reading the file (guessed by default)": DatasetUpload,
        "the model": Architecture,
        "training": Method,
    }
    for title, schema in groups.items():
        group = parser.add_argument_group(title)
        for name, described in schema.model_json_schema()["properties"].items():
            if name in ("file", "store"):
                continue
            if name == "equations":
                group.add_argument("--equations", type=Path, metavar="FILE", help="holds a cell of your own")
                continue
            kinds = described.get("anyOf", [described])
            choices = [each for kind in kinds for each in kind.get("enum", [kind.get("const")]) if each]
            ways: dict[str, dict[str, Any]] = {
                "boolean": {"action": argparse.BooleanOptionalAction},
                "integer": {"type": int, "metavar": "N"},
                "number": {"type": float, "metavar": "X"},
                "string": {"choices": choices or None},
            }
            group.add_argument(_flag(name), help=described.get("description"), **ways[kinds[0]["type"]])
    return parser


def _asked(options: dict[str, Any]) -> TrainRequest:
    """Checked as the API checks it."""
    model, rest = (
        {name: options[name] for name in fields}
        for fields in (Architecture.model_fields, [*Method.model_fields, "name", "distractors"])
    )
    if path := model["equations"]:
        limits.CELL_CHARACTERS.check(path.stat().st_size // 4)  # a character has up to four bytes
        model["equations"] = path.read_text("utf-8-sig", errors="replace")
    return bodies.validate(TrainRequest, {"dataset": "", "model": model, **rest})


def _dataset(options: argparse.Namespace) -> tuple[Dataset, dict[str, Any]]:
    path = Path(options.file)
    if options.file in BUILT_IN and not path.is_file():
        return BUILT_IN[options.file].dataset(options.distractors), BUILT_IN[options.file].recipe
    limits.allow_data(options.max_data or read_config().max_data)
    given = {name: value for name in vars(Hints()) if (value := getattr(options, name)) is not None}
    hints = bodies.validate(DatasetUpload, {"file": b"", **given}).hints()
    dataset, account = read_dataset(path, path.name, hints)
    used = " → ".join(
        account.columns[at - 1]
        for at in (*account.chosen_columns, account.source_column, account.answer_column)
        if at
    )
    found = f"{counted(len(dataset.examples), 'example')} to {dataset.task}"
    if dataset.task == "stream":
        found = counted(len(dataset.examples), "line")
    print(f"Read {found}, from {account.form}{used and f' ({used})'}.")
    for note in account.notes:
        print(note.message)
    for other in account.candidates[1:]:
        taken = account.candidates[0]
        print(f"It is read as {taken.kind}, since {taken.evidence}.", end=" ")
        print(f"But {other.evidence}: for that reading, add --kind {other.kind}.")
    return dataset, {}


def _train(trainer: Trainer, is_stopped: Callable[[], bool]) -> None:
    most = trainer.recipe.max_seconds
    bar = tqdm(total=most, bar_format="{bar:20} {n:.0f} of at most {total:.0f} s  {desc}")
    for progress in trainer.run(is_stopped):
        measure = progress.held_out.measure
        with suppress(OSError):  # whoever read the bar may have gone
            bar.set_description_str(
                f"step {progress.step}, {measure.name} {measure.value:.3f}", refresh=False
            )
            bar.update(min(progress.seconds, most) - bar.n)
    with suppress(OSError):
        bar.close()


def _summary(trainer: Trainer, model: Model) -> Iterator[str]:
    score = model.card.score
    assert score is not None
    only = "only " if score.examples < FEW_EXAMPLES else ""
    yield trainer.account()
    yield f"Held out: {score.name} {score.value:.3f}, on {only}{counted(score.examples, score.of)}."
    yield f"Baseline: {score.baseline:.3f}, by {score.baseline_rule}."
    if model.card.weaknesses:
        yield model.card.weaknesses


def _save(model: Model, name: str | None, output: Path | None) -> str:
    """Says where."""

    def named(usual: str) -> Model:
        return replace(model, card=replace(model.card, name=name or usual))

    if output:
        content = native.to_bytes(named(model.card.name))
        try:
            write_whole(output, content)
        except OSError as error:
            raise rescued(content, f"{output} cannot be written: {error.strerror}.") from None
        return f"Saved as {output}."
    models = _models()
    models.save_trained(model_id := new_id(), saved := named(models.unused_name(model.card.name)))
    return f"Saved as the model {model_id}: {saved.card.name}. Run rnn-lens, and open it from Models."
