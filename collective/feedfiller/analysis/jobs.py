"""What a site has a subprocess do. These take and return the plain values that it stores."""

from collective.feedfiller.analysis import training
from collective.feedfiller.analysis.space import stacked
from collective.feedfiller.analysis.topic import Topic

# For each topic, the rows of its liked and of its unliked examples.
Marks = dict[str, tuple[list[int], list[int]]]


def learn_space(texts: list[str]) -> tuple[bytes, list[bytes]]:
    """Return the space of these texts, and their vectors."""
    space, vectors = training.learn_space(texts)
    return space.to_bytes(), [vector.tobytes() for vector in vectors]


def learn_topics(vectors: list[bytes], marks: Marks) -> dict[str, Topic]:
    """Return each topic that has a liked example."""
    rows = stacked(vectors)
    return {name: training.learn_topic(rows, *marks[name]) for name in marks if marks[name][0]}
