"""Each lane and its cell, as the page needs them: the equations as trees, the values and the weights."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from rnn_core.cells import CLASSIC, title_of
from rnn_core.engine.cell import Cell
from rnn_core.engine.expressions import Call, Expression, Number, Ref, refs_in
from rnn_core.engine.operations import DIVIDE, MATMUL, MULTIPLY, OUTER, REPEAT
from rnn_core.engine.spelling import spelt
from rnn_core.explain.notation import lane_titles
from rnn_core.network.graph import Network
from rnn_core.network.recurrent import Recurrent


def lanes(network: Network) -> list[dict[str, Any]]:
    titles = lane_titles(network)
    return [
        {
            "name": lane,
            "title": titles[lane],
            "layer": layer.name,
            "side": layer.side,
            "backward": layer.reads_backward(lane),
            "cell": layer.kind,
            "cell_title": title_of(layer.kind),
            "classic": layer.kind in CLASSIC,
            "text": layer.text,
            "units": layer.units,
            "activation": layer.activation,
            "gate_activation": layer.gate_activation,
            "masked": layer.mask,
            "gates": _gates(layer.cell) if layer.kind in CLASSIC else (),
            "source": layer.source,
            "output": layer.output,
            "starts_from": layer.starts_from,
            "first_states": _first_states(layer, lane),
            **_inside(layer.cell),
        }
        for layer, lane in network.lanes()
    ]


def _first_states(layer: Recurrent, lane: str) -> list[str]:
    count, way = len(layer.cell.states), layer.lanes.index(lane)
    return [name for name in layer.first_states[way * count : (way + 1) * count] if name]


@lru_cache(maxsize=128)
def _gates(cell: Cell) -> tuple[str, ...]:
    return cell.block_names("W_x")


@lru_cache(maxsize=128)
def _inside(cell: Cell) -> dict[str, Any]:
    states_met = _states_met(cell)
    return {
        "states": cell.states,
        "memory": cell.memory,
        "carried": cell.remembered,
        "reads_input": any(ref.name == "x" for each in cell.equations for ref in refs_in(each.expression)),
        "matrices": {name: _sides(cell, name) for name, shape in cell.shapes.items() if len(shape) == 2},
        "values": [
            {"name": name, "shape": cell.shapes[name], "gate": name in cell.gates}
            for name in dict.fromkeys(each.out.name for each in cell.equations)
        ],
        "weights": [
            {
                "name": weight.name,
                "shape": weight.shape,
                "blocks": cell.block_names(weight.name) if weight.shape[-1] > cell.units else (),
                "states": [state for state in cell.states if state in states_met[weight.name]],
            }
            for weight in cell.weights
        ],
        "equations": [
            {"out": _tree(each.out), "expression": _tree(each.expression), "text": spelt(each.expression)}
            for each in cell.equations
        ],
    }


def _tree(expression: Expression) -> dict[str, Any]:
    if isinstance(expression, Number):
        return {"number": expression.value}
    if isinstance(expression, Ref):
        return {
            "name": expression.name,
            "block": None if expression.start is None else expression.start // expression.shape[-1],
            "previous": expression.previous,
            "role": expression.role,
            "shape": expression.shape,
        }
    if expression.operation is REPEAT:  # nobody typed it
        return _tree(expression.operands[0])
    sign = expression.operation.spelling("cell").format("", "").strip(" (,)")
    return {"sign": sign, "operands": list(map(_tree, expression.operands))}


def _sides(cell: Cell, name: str) -> tuple[str, ...]:
    """The a and b of the outer(a, b) that a matrix is made from. Empty if there are several."""
    found: set[tuple[str, ...]] = set()
    seen: set[str] = set()
    waiting: list[Expression] = [Ref(name, cell.shapes[name])]
    while waiting:
        expression = waiting.pop()
        if isinstance(expression, Call) and expression.operation is OUTER:
            found.add(tuple(map(spelt, expression.operands)))
        elif isinstance(expression, Call):
            waiting += [operand for operand in expression.operands if len(operand.shape) == 2]
        elif isinstance(expression, Ref) and expression.name not in seen:
            seen.add(expression.name)
            waiting += [each.expression for each in cell.equations if each.out.name == expression.name]
    return found.pop() if len(found) == 1 else ()


def _states_met(cell: Cell) -> dict[str, set[str]]:
    """For each weight, the states whose past has gone into what it multiplies."""
    pasts: dict[str, set[str]] = {}
    met: dict[str, set[str]] = {weight.name: set() for weight in cell.weights}

    def past_of(expression: Expression) -> set[str]:
        each = ({ref.name} if ref.previous else pasts.get(ref.name, set()) for ref in refs_in(expression))
        return set().union(*each)

    for equation in cell.equations:
        for product in _products_in(equation.expression):
            for operand in product.operands:
                if not any(ref.role != "weight" for ref in refs_in(operand)):
                    for weight in refs_in(operand):
                        met[weight.name] |= past_of(product)
        pasts.setdefault(equation.out.name, set()).update(past_of(equation.expression))
    return met


def _products_in(expression: Expression) -> Iterator[Call]:
    if isinstance(expression, Call):
        if expression.operation in (MATMUL, MULTIPLY, DIVIDE):
            yield expression
        for operand in expression.operands:
            yield from _products_in(operand)
