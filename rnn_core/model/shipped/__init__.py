"""The built-in models. scripts/build_models.py trains them, and docs/models.md describes each."""

from pathlib import Path

FOLDER = Path(__file__).parent
IDS = (
    "opinion",
    "sentiment",
    "entities",
    "translator",
    "translate",
    "reverse",
    "reverse_no_attention",
    "dates",
    "shakespeare",
    "names",
    "penguins",
    "counter",
    "counter_gru",
    "brackets",
    "recall",
    "flip_flop",
    "parity",
    "parity_min_gru",
    "key_value",
    "key_value_lstm",
    "sunspots",
    "stocks",
    "activity",
    "digits",
    "spoken_digits",
    "motion",
)


def path_of(model_id: str) -> Path:
    return FOLDER / f"{model_id}.safetensors"
