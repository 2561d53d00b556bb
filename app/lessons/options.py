"""The open question's options, and what the page asks the server with them.

This repeats a few lines of each file in static/js/tools. The lesson walk holds the two together.
"""

from typing import Any

from rnn_core import InputError

from .schema import changed

_ALL = 1_000_000  # the notch at which top-k is off
_USUAL: dict[str, dict[str, Any]] = {
    "beams": {"width": 3},
    "bptt": {"shown": "lengths", "unit": 0, "state": "rnn0.h"},
    "descent": {"rate": 0.05, "clip": 0},
    "returns": {"framework": "keras", "sequences": False, "state": False},
    "shares": {"weight": "rnn0.W_h"},
    "states": {"show": "path", "tensor": "rnn0.h", "batch": False},
    "summary": {"names": "page", "resetAfter": True},
    "surprise": {"paint": "surprise"},
    "units": {"tensor": "rnn0.h", "threshold": 0.3},
    "vanishing": {"steps": 50, "scale": 1, "bias": 3, "clip": 0, "activation": "tanh"},
    "writing": {"temperature": 0.8, "topK": _ALL, "topP": 1},
}


def options_of(view: dict[str, Any]) -> dict[str, Any]:
    """With the usual value for each that has not been touched."""
    return _USUAL.get(str(view.get("tool")), {}) | _given(view)


def asked_by_the_page(request: dict[str, Any], view: dict[str, Any], row: int) -> dict[str, Any]:
    """The body of the open question."""
    options = options_of(view)
    match view.get("tool"):
        case "beams":
            return request | {"row": row, "width": options["width"], "steps": _length(options)}
        case "bptt":
            units = request.get("model", {}).get("units", 4) if not _is_stored(request) else None
            unit = max(0, options["unit"] if units is None else min(options["unit"], units - 1))
            return request | {"row": row, "name": _given(view).get("state"), "unit": unit}
        case "returns":
            switches = {"return_sequences": options["sequences"], "return_state": options["state"]}
            return request | switches | {"row": row}
        case "shares":
            _, name, index = [*str(view.get("selected", "")).split("/"), "", ""][:3]
            followed = [int(at) for at in index.split(",")] if name == options["weight"] else []
            return request | {"name": options["weight"], "index": followed}
        case "summary":
            sizes = {"model.units": options.get("units"), "model.embed_dim": options.get("features")}
            tried = {path: max(1, size) for path, size in sizes.items() if size is not None}
            resized = request if _is_stored(request) else changed(request, tried)
            return resized | {"reset_after": options["resetAfter"]}
        case "surprise" if options["paint"] == "surprise":
            return request | {"row": row}
        case "surprise":
            return request | {"row": row, "name": options["paint"], "unit": options.get("unit", 0)}
        case "writing":
            draws = {
                "temperature": options["temperature"],
                "top_k": None if options["topK"] == _ALL else options["topK"],
                "top_p": options["topP"],
                "seed": options.get("seed", 0),
            }
            begun = options.get("begun", [])
            return request | {"row": row, "steps": _length(options), "begun": begun, "draws": draws}
        case "vanishing":
            conditions = {
                "steps": options["steps"],
                "weight_scale": options["scale"],
                "gate_bias": options["bias"],
                "activation": options["activation"],
                "clip": options["clip"] or None,
            }
            return request | {"row": row, "conditions": conditions}
    raise InputError(
        "There is a reply only while beams, bptt, returns, shares, summary, surprise, vanishing or writing "
        "is open. Set view.tool."
    )


def _length(options: dict[str, Any]) -> Any:
    if "length" not in options:
        raise InputError("The usual length depends on the model. Set the option length.")
    return options["length"]


def _given(view: dict[str, Any]) -> dict[str, Any]:
    options = view.get("options")
    if not isinstance(options, dict):
        return {}
    return {name: value for name, value in options.items() if value is not None}


def _is_stored(request: dict[str, Any]) -> bool:
    model = request.get("model", {})
    return isinstance(model, str) or "id" in model
