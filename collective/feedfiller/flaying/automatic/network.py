"""A small neural network that passes messages along a page's tree.

It is written once, for any array library: NumPy runs it here, and PyTorch trains it.
"""

from collections.abc import Iterator
from typing import Any, Protocol

Array = Any
ROUNDS = 2


class Graph(Protocol):
    """The blocks and boxes of a page, and the ways in which values travel between them."""

    xp: Any  # The array library.
    blocks: Array  # What was measured, a row for each block.
    boxes: Array
    lengths: Array  # A column with the number of characters in each block.

    def dense(self, name: str, *inputs: Array, relu: bool = False) -> Array:
        """Return the layer of this name, applied to the inputs side by side."""

    def at(self, neighbour: str, values: Array) -> Array:
        """Return, for each block, the row of a `neighbour` such as "parent" or "next"."""

    def box_sums(self, values: Array) -> Array:
        """Return, for each box, the sum over its blocks."""

    def inherited(self, values: Array) -> Array:
        """Return, for each block, the sum over the boxes that hold it."""

    def style_sums(self, values: Array) -> Array:
        """Return, for each block, the sum over the blocks that are marked up like it."""

    def page_sums(self, values: Array) -> Array:
        """Return, for each block, the sum over its page."""

    def running(self, values: Array) -> Array:
        """Return, for each block, the sum over the blocks before it."""


def logits(graph: Graph) -> Iterator[Array]:
    """Yield the log-odds that each block is in the article: at the start and after each round."""
    boxes = graph.dense("box", graph.boxes, relu=True)
    blocks = graph.dense("block", graph.blocks, *_from_above(graph, boxes), relu=True)
    output = graph.dense("out0", blocks)
    yield output[:, 0]
    for number in range(1, ROUNDS + 1):
        probability = 0.5 + 0.5 * graph.xp.tanh(0.5 * output[:, :1])
        for_boxes, for_blocks = _messages(graph, probability, output[:, 1:])
        boxes = graph.dense(f"box{number}", boxes, *for_boxes, relu=True)
        hidden = graph.dense(
            f"hidden{number}", blocks, *_from_above(graph, boxes), *for_blocks, relu=True
        )
        blocks = blocks + graph.dense(f"residual{number}", hidden)
        output = graph.dense(f"out{number}", blocks)
        yield output[:, 0]


def _from_above(graph: Graph, boxes: Array) -> list[Array]:
    return [graph.at("parent", boxes), 0.2 * graph.inherited(boxes)]


def _messages(graph: Graph, probability: Array, message: Array) -> tuple[list[Array], list[Array]]:
    """The inputs that boxes and blocks get from each block's `probability` and `message`.

    A block's *mass* is its length times its probability.
    """
    xp, lengths = graph.xp, graph.lengths
    mass = probability * lengths
    page = graph.page_sums(xp.concatenate([mass, mass * message], 1))
    page_mass = page[:, :1] + 1
    share = mass / page_mass
    output = xp.concatenate([probability, message], 1)
    weighted = xp.concatenate([lengths, share, lengths * output], 1)

    box = graph.box_sums(weighted)
    box_share = box[:, 1:2]
    for_boxes = [box[:, 2:] / box[:, :1], 2 * box_share, _log(xp, box_share), 2 * box_share**4]

    style = graph.style_sums(weighted)
    running = graph.running(weighted[:, :3])
    behind, ahead = running - graph.at("behind", running), graph.at("ahead", running) - running
    before = running[:, 1:2]
    for_blocks = [
        *(graph.at("previous", output), graph.at("next", output), graph.at("heading", output)),
        *(style[:, 2:] / style[:, :1], style[:, 1:2]),
        *(page[:, 1:] / page_mass, xp.log(page_mass) - 8),
        *(behind[:, 2:] / (behind[:, :1] + 1), ahead[:, 2:] / (ahead[:, :1] + 1)),
        *(_log(xp, before), _log(xp, 1 - before - share), before - graph.at("headline", before)),
    ]
    return for_boxes, for_blocks


def _log(xp: Any, share: Array) -> Array:
    return 0.5 * xp.log(abs(share) + 0.01)
