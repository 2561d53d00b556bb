"""Records attention as PyTorch computes it in float64, and what sacrebleu makes of some translations.

    python -m scripts.record_attention        needs torch and sacrebleu

It writes two files in tests/fixtures, a case a line. Nothing here imports the core.
"""

import json
from collections.abc import Iterator
from importlib import import_module
from itertools import product
from pathlib import Path
from random import Random
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import rnn as packing

FIXTURES = Path(__file__).parent.parent / "tests" / "fixtures"
WORDS, FEATURES, UNITS, OUTPUTS = 5, 2, 2, 4
IDS, DECODER_IDS = [[1, 2, 3, 1], [4, 0, 0, 0], [2, 4, 0, 0]], [[1, 3, 2], [1, 0, 0], [1, 2, 0]]
STACKS = [("gru", 1, False, True), ("lstm", 2, True, True), ("rnn", 2, False, False), ("gru", 1, True, True)]


class Attending(nn.Module):  # type: ignore[misc]
    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__()
        self.settings, self.ways = settings, 1 + settings["bidirectional"]
        kind, layers, width = getattr(nn, settings["cell"].upper()), settings["layers"], UNITS * self.ways
        self.embedding = nn.Embedding(WORDS, FEATURES)
        self.rnn = kind(FEATURES, UNITS, layers, batch_first=True, bidirectional=self.ways == 2)
        self.head = nn.Linear(width, OUTPUTS)
        if settings["attention"] == "additive":
            self.key = nn.Linear(width, width)
        if settings["readout"] == "final":
            self.score = nn.Linear(width, 1)
            return
        self.decoder_embedding = nn.Embedding(OUTPUTS, FEATURES)
        self.decoder = kind(FEATURES, width, layers, batch_first=True)
        self.informed = nn.Linear(2 * width, width)
        if settings["attention"] == "additive":
            self.query = nn.Linear(width, width)
            self.v = nn.Parameter(torch.ones(width))

    def forward(self) -> dict[str, Tensor]:
        ids = torch.tensor(IDS)
        x = self.embedding(ids)
        encoded, state = self._run(self.rnn, x, ids, None)
        hidden = (ids == 0) & self.settings["mask"]
        if self.settings["readout"] == "final":
            scores = self.score(encoded if self.settings["attention"] == "dot" else self.key(encoded).tanh())
            attention = scores.masked_fill(hidden[..., None], -torch.inf).softmax(dim=1)
            return {"x": x, "attention": attention, "logits": self.head((attention * encoded).sum(dim=1))}

        finals = state if isinstance(state, tuple) else (state,)
        first = [torch.cat([final[way :: self.ways] for way in range(self.ways)], 2) for final in finals]
        said = torch.tensor(DECODER_IDS)
        h, _ = self._run(self.decoder, self.decoder_embedding(said), said, first if first[1:] else first[0])
        if self.settings["attention"] == "dot":
            scores = h @ encoded.mT
        else:
            scores = (self.query(h)[:, :, None] + self.key(encoded)[:, None]).tanh() @ self.v
        attention = scores.masked_fill(hidden[:, None], -torch.inf).softmax(dim=-1)
        context = attention @ encoded
        logits = self.head(self.informed(torch.cat([h, context], -1)).tanh())
        return {"x": x, "attention": attention, "attention.out": context, "logits": logits}

    def _run(self, layer: Any, x: Tensor, ids: Tensor, first: Any) -> tuple[Tensor, Any]:
        if not self.settings["mask"]:
            return layer(x, first)  # type: ignore[no-any-return]
        output, state = layer(packing.pack_padded_sequence(x, (ids != 0).sum(1), True, False), first)
        return packing.pad_packed_sequence(output, True, total_length=ids.shape[1])[0], state

    def in_our_layout(self, *, of_gradients: bool) -> dict[str, Tensor]:
        ours: dict[str, Tensor] = {}
        for name, parameter in self.named_parameters():
            tensor, (layer, _, own) = parameter.grad if of_gradients else parameter.data, name.partition(".")
            if layer in ("rnn", "decoder"):
                if self.settings["cell"] == "gru":
                    r, z, n = tensor.chunk(3)
                    tensor = torch.cat([z, r, n])
                kind, source, depth, *way = own.split("_")
                role = {"weightih": "W_x", "weighthh": "W_h", "biasih": "b", "biashh": "b_h"}[kind + source]
                lane = f"{layer}{depth[1]}{'_back' if way else ''}"
                if role != "b_h" or self.settings["cell"] == "gru":
                    ours[f"{lane}.{role}"] = tensor.t()
                elif not of_gradients:  # our one bias is the sum of PyTorch's two
                    ours[f"{lane}.b"] = ours[f"{lane}.b"] + tensor
            elif layer.endswith("embedding"):
                ours[layer] = tensor
            else:
                ours["attention.v" if layer == "v" else f"{layer}.{'W' if own == 'weight' else 'b'}"] = (
                    tensor.t()
                )
        return ours


def attention_case(settings: dict[str, Any]) -> dict[str, Any]:
    name = " ".join(map(str, settings.values()))
    random, model = Random(name), Attending(settings).double()
    for parameter in model.parameters():
        numbers = [round(random.uniform(-1, 1), 2) for _ in range(parameter.numel())]
        parameter.data = torch.tensor(numbers, dtype=torch.float64).reshape(parameter.shape)
    values = model()
    for value in values.values():
        value.retain_grad()
    is_decoder = settings["readout"] == "decoder"
    targets = torch.tensor([[3, 2, 1], [2, 0, 0], [2, 3, 0]] if is_decoder else [2, 0, 3])
    losses = functional.cross_entropy(values["logits"].movedim(-1, 1), targets, reduction="none")
    loss = losses[torch.tensor(DECODER_IDS) != 0].sum() if is_decoder else losses.sum()
    loss.backward()

    def listed(tensors: dict[str, Tensor]) -> dict[str, Any]:
        return {name: tensor.detach().numpy().round(11).tolist() for name, tensor in tensors.items()}

    sizes = {"units": UNITS, "embed_dim": FEATURES, "vocab_size": WORDS, "outputs": OUTPUTS}
    given = {"ids": IDS, "targets": targets.tolist()} | ({"decoder_ids": DECODER_IDS} if is_decoder else {})
    return {
        "name": name,
        "settings": settings | sizes | given | {"weights": listed(model.in_our_layout(of_gradients=False))},
        "loss": loss.item(),
        "values": listed(values),
        "gradients": listed({name: values[name].grad for name in ("x", "logits")}),
        "weight_gradients": listed(model.in_our_layout(of_gradients=True)),
    }


def attention() -> Iterator[dict[str, Any]]:
    yield {"torch": torch.__version__}
    for readout, kind, stack in product(["decoder", "final"], ["dot", "additive"], STACKS):
        settings = dict(zip(["cell", "layers", "bidirectional", "mask"], stack, strict=True))
        yield attention_case({"readout": readout, "attention": kind} | settings)


def overlap() -> Iterator[dict[str, Any]]:
    """Random sentences, with marks and numbers, and up to three references each."""
    sacrebleu: Any = import_module("sacrebleu")
    yield {"sacrebleu": sacrebleu.__version__}
    words = [
        "Le",
        "le",
        "chat",
        "l'été",
        "est-il",
        "là",
        "3,5",
        "10-12",
        "fin.",
        "?",
        "(oui)",
        "à",
        "1.",
        "…",
    ]
    for seed, (sentences, longest) in enumerate([(1, 2), (1, 6), (3, 4), (6, 9), (12, 12), (4, 1)]):
        random = Random(seed)
        answers, references = [], []
        for _ in range(sentences):
            base = random.choices(words, k=random.randint(1, longest))
            said, *right = (
                " ".join(word if random.random() < 0.8 else random.choice(["", *words]) for word in base)
                for _ in range(random.randint(2, 4))
            )
            answers.append(said)
            references.append([each if each.strip() else "rien" for each in right])
        columns = [[each[at] if at < len(each) else None for each in references] for at in range(3)]
        metrics = {"BLEU": sacrebleu.BLEU(lowercase=True), "chrF": sacrebleu.CHRF(lowercase=True)}
        scores = {name: metric.corpus_score(answers, columns).score for name, metric in metrics.items()}
        yield {"name": str(seed), "answers": answers, "references": references, **scores}


if __name__ == "__main__":
    for recorder in (attention, overlap):
        lines = [json.dumps(case, separators=(",", ":")) + "\n" for case in recorder()]
        (FIXTURES / f"{recorder.__name__}.jsonl").write_text("".join(lines), encoding="ascii", newline="\n")
