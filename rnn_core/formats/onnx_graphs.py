"""Follows the data through an ONNX graph. Only constants are computed; the graph itself is never run."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from rnn_core import limits
from rnn_core.arrays import Array, Tensors
from rnn_core.errors import InputError
from rnn_core.formats.chain import Chain, Unsupported, reordered

_RECURRENT = {
    "RNN": ("h", "h"),
    "GRU": ("zrn", "zrn"),
    "LSTM": ("iofg", "ifgo"),
}  # their order of gates, and ours
_ONLY_LAYOUT = ("Transpose", "Reshape", "Squeeze", "Unsqueeze", "Identity", "Cast", "Dropout", "Flatten")
_FOLDED = (
    "Slice",
    "Concat",
    "Split",
    "Transpose",
    "Reshape",
    "Squeeze",
    "Unsqueeze",
    "Identity",
    "Cast",
    "Constant",
)
_ACTIVATIONS = {
    name: name.lower()
    for name in ("Relu", "Tanh", "Sigmoid", "Softmax", "Elu", "Selu", "Softsign", "Softplus")
} | {"LogSoftmax": "log_softmax"}
_POOLS: dict[str, Literal["mean", "max"]] = {"ReduceMean": "mean", "ReduceMax": "max"}
_MOST_NODES = 20_000


@dataclass(frozen=True)
class _Flow:
    """What has been done to the input on its way to one tensor."""

    steps: tuple[Callable[[Chain], None], ...] = ()
    depth: int = 0  # recurrent layers
    holds: Literal["input", "states", "final", "vectors"] = "input"
    matrix: Array | None = None  # of the last step, if that is a MatMul that may yet get its bias

    def then(self, step: Callable[[Chain], None], **changes: Any) -> "_Flow":
        usual: dict[str, Any] = {"matrix": None, "holds": "vectors" if self.holds == "final" else self.holds}
        return replace(self, steps=(*self.steps[:200], step), **usual | changes)


def read_onnx(path: Path) -> Chain:
    model = onnx.load(path, format="protobuf", load_external_data=False)
    graph = model.graph
    kinds = {node.op_type for node in graph.node}
    if not kinds & {*_RECURRENT} or len(graph.node) > _MOST_NODES:
        why = "a Loop" if kinds & {"Loop", "Scan"} else "plain arithmetic, or it has none"
        raise InputError(
            f"This ONNX graph has no RNN, LSTM or GRU node: its recurrence was written as {why}. Bring the "
            "Keras or "
            "PyTorch file instead, or export with dynamo=False.",
            "file",
        )
    held = [*graph.initializer, *(attribute.t for node in graph.node for attribute in node.attribute)]
    if any(tensor.data_location == onnx.TensorProto.EXTERNAL for tensor in held):
        raise InputError(
            "The weights are in a second file, which is never opened. Export with external_data=False.",
            "file",
        )

    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    flows = {next(each.name for each in graph.input if each.name not in constants): _Flow()}
    opset, folded = max(each.version for each in model.opset_import if each.domain in ("", "ai.onnx")), 0
    for node in graph.node:
        inputs = [name for name in node.input if name]
        if node.op_type in _FOLDED and all(name in constants for name in inputs):
            folded += sum(constants[name].size for name in inputs) if node.op_type == "Concat" else 0
            limits.PARAMETERS.check(folded, "file")
            results = ReferenceEvaluator(node, opsets={"": opset}).run(
                None, {name: constants[name] for name in inputs}
            )
            constants |= dict(zip(node.output, results, strict=False))
        elif node.op_type not in ("Shape", "Size") and any(name in flows for name in inputs):
            flows |= dict(zip(node.output, _through(node, flows, constants), strict=False))

    chain = Chain("ONNX")
    flow = flows.get(graph.output[0].name) or max(flows.values(), key=lambda flow: flow.depth)
    with chain.as_far_as_possible():
        for step in flow.steps:
            step(chain)
    return chain


def _stop(name: str) -> Callable[[Chain], None]:
    def stop(_: Chain) -> None:
        raise Unsupported(name)

    return stop


def _through(node: Any, flows: dict[str, _Flow], constants: Tensors) -> list[_Flow]:
    kind, options = node.op_type, {each.name: helper.get_attribute_value(each) for each in node.attribute}
    arriving = [flows[name] for name in node.input if name in flows]
    flow = max(arriving, key=lambda each: each.depth)
    given = [constants.get(name) for name in [*node.input, *[""] * 8]]

    if kind in _RECURRENT and node.input[0] in flows:
        if any(flows[name].depth for name in node.input[5:7] if name in flows):
            return [flow.then(_stop(f"A {kind} that starts from another's state"))] * 3
        states = flows[node.input[0]].then(
            partial(_recurrent, kind, options, given, bool([*node.input, *[""] * 5][4])),
            depth=flow.depth + 1,
            holds="states",
        )
        return [
            states,
            states.then(partial(Chain.readout, kind="final"), holds="final"),
            states.then(_stop("A use of the cell state")),
        ]
    # The final states of a stack are joined, and the top layer's are then picked out again.
    if kind in _ONLY_LAYOUT or (
        kind in ("Concat", "Gather", "Slice") and all(each.holds == "final" for each in arriving)
    ):
        return [flow]
    if len(arriving) > 1:
        return [flow.then(_stop(f"{kind} (where the model joins two paths)"))]

    if kind == "Gather" and given[0] is not None:
        return [flow.then(partial(Chain.embedding, table=given[0]))]
    if (
        kind in ("Gather", "Slice")
        and flow.holds == "states"
        and given[1] is not None
        and given[1].size
        and given[1].min() == -1
    ):
        return [flow.then(partial(Chain.readout, kind="last_step"), holds="vectors")]
    if kind in _POOLS and flow.holds == "states":
        return [flow.then(partial(Chain.readout, kind=_POOLS[kind]), holds="vectors")]
    if kind in ("Gemm", "MatMul") and given[1] is not None:
        matrix = (given[1].T if options.get("transB") else given[1]) * options.get("alpha", 1)
        bias = None if given[2] is None else given[2].ravel() * options.get("beta", 1)
        return [
            flow.then(partial(Chain.dense, matrix=matrix, bias=bias), matrix=matrix if bias is None else None)
        ]
    if (
        kind == "Add"
        and flow.matrix is not None
        and (bias := given[1] if given[0] is None else given[0]) is not None
    ):
        return [
            replace(flow, steps=flow.steps[:-1]).then(
                partial(Chain.dense, matrix=flow.matrix, bias=bias.ravel())
            )
        ]
    if kind in ("BatchNormalization", "LayerNormalization"):
        parts = [part for part in given if part is not None]
        add: Any = Chain.batch_normalize if kind == "BatchNormalization" else Chain.normalize
        return [flow.then(lambda chain: add(chain, *parts, options.get("epsilon", 1e-5)))]
    if kind == "LeakyRelu":
        return [
            flow.then(partial(Chain.activation, name=f"leaky_relu_{round(options.get('alpha', 0.01), 6)}"))
        ]
    if kind in _ACTIVATIONS and (kind != "Elu" or options.get("alpha", 1) == 1):
        return [flow.then(partial(Chain.activation, name=_ACTIVATIONS[kind]))]
    return [flow.then(_stop(kind))] * len(node.output)


def _recurrent(kind: str, options: dict[str, Any], given: list[Any], has_lengths: bool, chain: Chain) -> None:
    _, W, R, B, _, *starts, peepholes = given[:8]
    functions = [name.decode() for name in options.get("activations", [])] or {"RNN": ["Tanh"]}.get(
        kind, ["Sigmoid", "Tanh"]
    )
    odd = {
        "peepholes": peepholes is not None,
        "clip": "clip" in options,
        "input_forget": options.get("input_forget"),
        "direction reverse": options.get("direction") == b"reverse",
        "weights that are computed": W is None or R is None,
        "a learned first state": any(start is not None and start.any() for start in starts),
        "two activations": kind == "LSTM" and len(functions) > 2 and functions[1] != functions[2],
    }
    if found := [name for name, is_there in odd.items() if is_there]:
        raise Unsupported(f"{kind} with {found[0]}")

    reset_after, lanes = kind != "GRU" or bool(options.get("linear_before_reset")), []
    for way in range(len(W)):
        b, b_h = np.split(B[way], 2) if B is not None else np.zeros((2, W.shape[1]))
        lane = {"W_x": W[way].T, "W_h": R[way].T} | (
            {"b": b, "b_h": b_h} if kind == "GRU" and reset_after else {"b": b + b_h}
        )
        lanes.append({name: reordered(array, *_RECURRENT[kind]) for name, array in lane.items()})
    names = [_ACTIVATIONS.get(name, name) for name in functions]
    if names[0] == "HardSigmoid" and np.isclose(options.get("activation_alpha", [0.2])[0], 0.2):
        names[0] = "keras2_hard_sigmoid"
    gate, activation = ("sigmoid", names[0]) if kind == "RNN" else names[:2]
    chain.masks = has_lengths
    chain.recurrent(lanes, activation=activation, gate_activation=gate, reset_after=reset_after)
