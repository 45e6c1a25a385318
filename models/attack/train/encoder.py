"""Fine-tune the deep profile's sentence encoder on the examples that the Go trainer dumps.

    encoder.py attack FOLDER    ATT&CK's own text, as in SMET; saves FOLDER/attack
    encoder.py reports FOLDER   goes on with reports and CVEs; saves FOLDER/reports

The classifiers here only shape the embedding. The heads that ship are fitted in Go.
"""

import json
import random
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

BASE = "sentence-transformers/all-MiniLM-L6-v2"
SEED = 1
BATCH_TOKENS = 900
COSINE_SCALE = 20.0
PAIR_WEIGHT = 0.25
# How likely a labeller who looked for some techniques only is to have passed over another.
OVERLOOKED = 0.15
NONE = "none"


@dataclass
class Stage:
    epochs: int
    rate: float
    # An epoch draws at most this many of a technique's procedures, and this share of the texts without a technique.
    procedures: int
    negatives: float


STAGES = {"attack": Stage(2, 1.2e-4, 50, 0.25), "reports": Stage(3, 1.2e-4, 18, 0.3)}


@dataclass
class Example:
    tokens: list[int]
    techniques: list[str]
    source: str
    among: frozenset[str]

    @property
    def is_cve(self) -> bool:
        return self.source.startswith("cve")


def parent(technique: str) -> str:
    return technique.split(".")[0]


def load(path: Path, tokenizer: Any) -> list[Example]:
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
    limit = 96 if path.name.startswith("cves") else 64
    tokens = tokenizer([row["text"] for row in rows], truncation=True, max_length=limit)["input_ids"]
    return [
        Example(ids, row["techniques"], row["source"], frozenset(row.get("among", ())))
        for ids, row in zip(tokens, rows, strict=True)
    ]


def embed(encoder: Any, examples: list[Example]) -> Tensor:
    ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(e.tokens) for e in examples], batch_first=True)
    mask = ids != 0
    states = encoder(input_ids=ids, attention_mask=mask).last_hidden_state
    return functional.normalize((states * mask.unsqueeze(-1)).sum(1), dim=-1)


def embed_all(encoder: Any, examples: list[Example]) -> Tensor:
    order = sorted(range(len(examples)), key=lambda i: len(examples[i].tokens))
    encoder.eval()
    with torch.no_grad():
        parts = [embed(encoder, [examples[i] for i in order[n : n + 32]]) for n in range(0, len(order), 32)]
    return torch.cat(parts)[torch.tensor(order).argsort()]


class Classifier(torch.nn.Module):  # type: ignore[misc]  # torch is not installed for the checks
    """A direction for each technique, for reports and for CVEs. A sub-technique shares its parent's."""

    def __init__(self, labels: list[str], width: int) -> None:
        super().__init__()
        self.labels = labels
        self.index = {label: n for n, label in enumerate(labels)}
        self.parents = torch.tensor([self.index[parent(label)] for label in labels])
        self.own = torch.nn.Parameter(torch.zeros(len(labels), width))
        self.family = torch.nn.Parameter(torch.zeros(len(labels), width))
        self.cve = torch.nn.Parameter(torch.zeros(len(labels), width))
        self.bias = torch.nn.Parameter(torch.zeros(2, len(labels)))

    def start_at(self, embeddings: Tensor, examples: list[Example]) -> None:
        for embedding, example in zip(embeddings - embeddings.mean(0), examples, strict=True):
            self.own.data[self.index[(example.techniques or [NONE])[0]]] += embedding
        self.own.data = functional.normalize(self.own.data, dim=-1)

    def forward(self, embeddings: Tensor, examples: list[Example]) -> Tensor:
        is_cve = torch.tensor([e.is_cve for e in examples])
        directions = functional.normalize(self.own + self.family[self.parents], dim=-1)
        cosines = embeddings @ directions.T + is_cve.unsqueeze(1) * (embeddings @ self.cve.T)
        return functional.log_softmax(COSINE_SCALE * (cosines + self.bias[is_cve.long()]), dim=-1)

    def readings(self, example: Example) -> Tensor:
        """Return, for each of an example's labels, how well each class agrees with it."""
        rows = torch.zeros(max(1, len(example.techniques)), len(self.labels))
        if example.among and not example.techniques:
            rows[0] = OVERLOOKED
            for label in example.among:
                rows[0, self.parents == self.index[label]] = 0
                rows[0, self.index[label]] = 0
        for row, label in zip(rows, example.techniques or [NONE], strict=True):
            if example.among:
                row[self.parents == self.index[label]] = 0.5
            row[self.index[label]] = 1
        return rows


def class_loss(classifier: Classifier, embeddings: Tensor, batch: list[Example]) -> Tensor:
    probabilities = classifier(embeddings, batch).exp()
    losses = [-(classifier.readings(e) @ p + 1e-9).log().mean() for p, e in zip(probabilities, batch, strict=True)]
    return torch.stack(losses).mean()


def pair_loss(embeddings: Tensor, batch: list[Example]) -> Tensor:
    """SMET's objective: texts of one technique are close, and those of different ones apart."""
    same = torch.tensor([[a is not b and bool(set(a.techniques) & set(b.techniques)) for b in batch] for a in batch])
    nearness = (COSINE_SCALE * embeddings @ embeddings.T).fill_diagonal_(-1e4).log_softmax(-1)
    return -((nearness * same).sum(1) / same.sum(1).clamp(min=1)).mean()


def draw_epoch(examples: list[Example], stage: Stage) -> list[list[Example]]:
    """Return batches of like length, in which most texts meet another of their technique."""
    groups: dict[tuple[bool, str], list[Example]] = defaultdict(list)
    procedures: dict[str, int] = defaultdict(int)
    for example in random.sample(examples, len(examples)):
        label = random.choice(example.techniques or [NONE])
        procedures[label] += example.source == "procedure"
        if example.source == "procedure" and procedures[label] > stage.procedures:
            continue
        if label != NONE or example.source in ("written", "annoctr") or random.random() < stage.negatives:
            groups[example.is_cve, label].append(example)
    pairs = []
    for group in groups.values():
        group.sort(key=lambda e: len(e.tokens) + 3 * random.random())
        for n in range(0, len(group), 2):
            pair = group[n : n + 2]
            # Padding a short text to a long one costs more than the pair teaches.
            pairs += [pair] if len(pair[-1].tokens) - len(pair[0].tokens) <= 6 else [[e] for e in pair]
    pairs.sort(key=lambda pair: max(len(e.tokens) for e in pair) + 2 * random.random())
    batches: list[list[Example]] = [[]]
    for pair in pairs:
        if len(batches[-1]) * len(pair[-1].tokens) >= BATCH_TOKENS or len(batches[-1]) >= 48:
            batches.append([])
        batches[-1] += pair
    random.shuffle(batches)
    return batches


def recall(encoder: Any, classifier: Classifier, examples: list[Example], top: int) -> float:
    """Return the share of parent techniques among the best, of those that the examples use."""
    examples = [e for e in examples if e.techniques]
    wanted = [{classifier.index[parent(t)] for t in e.techniques} for e in examples]
    with torch.no_grad():
        probabilities = classifier(embed_all(encoder, examples), examples).exp()
    families = torch.zeros_like(probabilities).index_add_(1, classifier.parents, probabilities)
    used = torch.tensor(sorted(set().union(*wanted)))
    best = used[families[:, used].topk(top).indices].tolist()
    return sum(len(want & set(got)) / len(want) for want, got in zip(wanted, best, strict=True)) / len(wanted)


def main() -> None:
    name, folder = sys.argv[1], Path(sys.argv[2])
    stage = STAGES[name]
    random.seed(SEED)
    torch.manual_seed(SEED)
    tokenizer = AutoTokenizer.from_pretrained(BASE)
    encoder = AutoModel.from_pretrained(BASE if name == "attack" else folder / "attack")
    examples = load(folder / "attack.jsonl", tokenizer)
    phrases, cves = load(folder / "phrases-dev.jsonl", tokenizer), load(folder / "cves-dev.jsonl", tokenizer)
    classifier = Classifier([NONE, *sorted({t for e in examples for t in e.techniques})], encoder.config.hidden_size)
    if name == "attack":
        seeds = [e for batch in draw_epoch(examples, Stage(1, 0, 4, 0.05)) for e in batch]
        classifier.start_at(embed_all(encoder, seeds), seeds)
    else:
        classifier.load_state_dict(torch.load(folder / "attack" / "classifier.pt"))
        examples += load(folder / "reports.jsonl", tokenizer) + load(folder / "cves.jsonl", tokenizer)

    epochs = [draw_epoch(examples, stage) for _ in range(stage.epochs)]
    steps = sum(map(len, epochs))
    print(steps, "steps,", sum(len(b) * max(len(e.tokens) for e in b) for epoch in epochs for b in epoch), "tokens", flush=True)
    groups = [{"params": encoder.parameters(), "lr": stage.rate}, {"params": classifier.parameters(), "lr": 1e-3}]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / 60, 1 - step / steps))
    started = time.monotonic()
    for number, batches in enumerate(epochs, 1):
        encoder.train()
        for batch in batches:
            embeddings = embed(encoder, batch)
            loss = class_loss(classifier, embeddings, batch) + PAIR_WEIGHT * pair_loss(embeddings, batch)
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(encoder.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        print(
            f"epoch {number}, {time.monotonic() - started:.0f} s: dev phrases r1 {recall(encoder, classifier, phrases, 1):.3f},",
            f"dev CVEs r5 {recall(encoder, classifier, cves, 5):.3f}",
            flush=True,
        )
        encoder.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
        torch.save(classifier.state_dict(), folder / name / "classifier.pt")


if __name__ == "__main__":
    main()
