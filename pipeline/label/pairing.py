"""Pair up the mentions that share a sentence."""

import numpy as np

from pipeline.compiled import compiled
from pipeline.data.candidates import Candidates
from pipeline.data.documents import Document, Skipped
from pipeline.data.mentions import FREE, ONLY_HEAD, ONLY_TAIL
from pipeline.data.shard import Shard

MAX_MENTIONS_APART = 30  # keeps the pairs of a sentence with hundreds of names linear in its length


def find_candidates(shard: Shard, allowed: np.ndarray | None = None) -> Candidates:
    """The ordered pairs of different entities whose types are `allowed[head, tail]`, and all marked pairs."""
    mentions = shard.mentions
    allowed = np.ones((len(shard.types),) * 2, bool) if allowed is None else allowed
    return Candidates(shard, _pairs(shard.sentence, mentions.entity, mentions.type, mentions.role, allowed))


def paired_in_part(shard: Shard, documents: list[Document]) -> list[Skipped]:
    """The documents with a sentence in which some mentions are too far apart to be paired."""
    crowded = np.flatnonzero(np.bincount(shard.sentence) > MAX_MENTIONS_APART + 1)
    rows = np.unique(shard.tokens.document[shard.tokens.sentence_bounds[crowded]])
    cause = f"read in part: names more than {MAX_MENTIONS_APART} apart in one sentence are not paired"
    return [Skipped(documents[row].id, cause) for row in rows]


@compiled()
def _pairs(
    sentence: np.ndarray, entity: np.ndarray, kind: np.ndarray, role: np.ndarray, allowed: np.ndarray
) -> np.ndarray:
    # Each head has at most MAX_MENTIONS_APART tails on either side.
    pairs, count = np.empty((2 * MAX_MENTIONS_APART * len(entity), 2), np.int32), 0
    for head in range(len(entity)):
        for tail in range(max(head - MAX_MENTIONS_APART, 0), min(head + MAX_MENTIONS_APART + 1, len(entity))):
            if sentence[head] != sentence[tail]:
                continue
            free = role[head] == role[tail] == FREE and entity[head] != entity[tail]
            marked = role[head] == ONLY_HEAD and role[tail] == ONLY_TAIL
            if marked or (free and allowed[kind[head], kind[tail]]):
                pairs[count, 0], pairs[count, 1] = head, tail
                count += 1
    return pairs[:count].copy()
