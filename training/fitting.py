"""Fitting the network's weights to examples."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from collective.feedfiller.flaying.automatic.model import vocabulary_rows
from collective.feedfiller.flaying.automatic.network import ROUNDS, logits
from training.batches import Batch, Prepared, Scales
from training.examples import Example

EPOCHS = 8  # Longer training learns the pages by heart.
PAGES_AT_ONCE = 8
LEARNING_RATE = 6e-3
WEIGHT_DECAY = 0.15
BLOCK_WIDTH, BOX_WIDTH, MESSAGE_WIDTH, TERM_WIDTH = 48, 24, 12, 12
# A term is learned only if this many hosts use it, so that no single site is learned by heart.
LEAST_HOSTS = {"text_terms": 12, "markup_terms": 6}
F1_WEIGHT = 2.0


def fit(examples: list[Example], seed: int = 0, epochs: int = EPOCHS) -> dict[str, np.ndarray]:
    """Train the network on `examples`, and return the arrays of a `Model`."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    terms = {bag: common_terms(examples, bag) for bag in LEAST_HOSTS}
    rows = {bag: vocabulary_rows(terms[bag]) for bag in terms}
    scales = Scales(examples)
    pages = [Prepared(example, rows, scales) for example in examples]
    layers = new_layers(terms)
    list(logits(Batch(pages[:1], layers, None)))  # Each layer learns how many inputs it has.
    batches = list(_batches(pages, epochs, rng))
    optimizer = torch.optim.AdamW(
        layers.parameters(), betas=(0.9, 0.99), weight_decay=WEIGHT_DECAY, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer,
        LEARNING_RATE,
        len(batches),
        pct_start=0.1,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    for batch in batches:
        optimizer.zero_grad()
        _loss(Batch(batch, layers, rng)).backward()
        nn.utils.clip_grad_norm_(layers.parameters(), 3, foreach=True)
        optimizer.step()
        schedule.step()
    return as_arrays(layers, terms, scales)


def common_terms(examples: list[Example], bag: str) -> np.ndarray:
    """Return the terms of this `bag` that enough hosts use."""
    by_host = defaultdict(list)
    for example in examples:
        by_host[example.case.host_hash].append(getattr(example.features, bag).terms)
    used = np.concatenate([np.unique(np.concatenate(terms)) for terms in by_host.values()])
    return np.flatnonzero(np.bincount(used) >= LEAST_HOSTS[bag]).astype(np.uint32)


def new_layers(terms: dict[str, np.ndarray]) -> nn.ModuleDict:
    """Return the network's untrained layers, with a vector for each of `terms`."""
    widths = {"box": BOX_WIDTH, "block": BLOCK_WIDTH, "out0": 1 + MESSAGE_WIDTH}
    for number in range(1, ROUNDS + 1):
        widths[f"box{number}"] = BOX_WIDTH
        widths[f"hidden{number}"] = widths[f"residual{number}"] = BLOCK_WIDTH
        widths[f"out{number}"] = 1 + MESSAGE_WIDTH * (number < ROUNDS)
    layers = nn.ModuleDict({name: nn.LazyLinear(width) for name, width in widths.items()})
    for bag in terms:
        vectors = 0.02 * torch.randn(len(terms[bag]) + 1, TERM_WIDTH)
        vectors[0] = 0
        layers[bag] = nn.Embedding.from_pretrained(vectors, freeze=False)
    return layers


def _batches(
    pages: list[Prepared], epochs: int, rng: np.random.Generator
) -> Iterator[list[Prepared]]:
    # A huge page takes long and teaches little more than a usual one, so it is drawn less often.
    wanted = np.array([page.example.frequency * min(1, 200 / page.count) ** 0.7 for page in pages])
    for _ in range(epochs):
        times = (wanted + rng.random(len(pages))).astype(int)
        order = rng.permutation(np.repeat(np.arange(len(pages)), times))
        for start in range(0, len(order), PAGES_AT_ONCE):
            yield [pages[number] for number in order[start : start + PAGES_AT_ONCE]]


def _loss(batch: Batch) -> Tensor:
    """The cross-entropy of every round's opinion, plus each page's shortfall in F1."""
    labels = batch.joined(lambda page: page.example.labels)
    weights = batch.joined(lambda page: page.example.weights)
    counts = batch.joined(lambda page: page.example.counts)
    found = list(logits(batch))
    *early, last = (
        binary_cross_entropy_with_logits(odds, labels, weights, reduction="sum") for odds in found
    )
    taken = found[-1].sigmoid() * counts
    right, both = batch.page_totals(torch.stack([taken * labels, taken + counts * labels], 1)).T
    return last + 0.35 * sum(early) + F1_WEIGHT * (1 - (2 * right + 0.1) / (both + 0.1)).sum()


def as_arrays(
    layers: nn.ModuleDict, terms: dict[str, np.ndarray], scales: Scales
) -> dict[str, np.ndarray]:
    """Return the trained `layers` as the arrays of a `Model`."""
    arrays = {}
    for name, layer in layers.items():
        weights = layer.weight.detach().numpy().copy()
        if name in terms:
            arrays |= {f"{name}.terms": terms[name], f"{name}.vectors": weights.astype("f2")}
        else:
            arrays |= {
                f"{name}.matrix": weights.T.copy(),
                f"{name}.bias": layer.bias.detach().numpy().copy(),
            }
    # The first layers take over the scaling, so that the flayer need not know of it.
    for name, scaled in (("box", [scales.nodes]), ("block", [scales.blocks, scales.nodes])):
        means = np.concatenate([scale.means for scale in scaled])
        measured = arrays[f"{name}.matrix"][: len(means)]
        measured /= np.concatenate([scale.spreads for scale in scaled])[:, None]
        arrays[f"{name}.bias"] -= means @ measured
    return arrays
