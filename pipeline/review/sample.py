"""Estimate the precision of `new_facts` from a random sample.

The facts that the extractor accepted are shuffled once for each run, and those that were decided before sampling
began are left out. The sample is the start of that order, up to the first undecided fact. It takes in facts decided
elsewhere meanwhile, so no choice of the queue or the user can skew it. It estimates how many of all those facts are
right. Less the ones known to be right, that is the number right among the undecided, and the rest of `new_facts` was
accepted by the user. Keeping that number between none and all of them is the estimate's only bias.

A new run draws a new order, because its model has learnt from the last sample. So a sample's verdicts name their run.
"""

import math
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from kb.found import Triple
from kb.overview import run_digest
from kb.undecided import (
    Verdict,
    count_accepted,
    ids_of,
    new_fact_ids,
    still_undecided,
    triple_of,
    verdicts_on_new_facts,
)
from pipeline.review.per_run import run_name

_Z = 1.96  # 95%
_STRETCH = 500  # ids of the order that one query looks at


class Estimate(NamedTuple):
    precision: float
    low: float
    high: float
    sampled: int
    right: int
    facts: int  # in `new_facts`


class Sample:
    """The random order of one run's facts."""

    def __init__(self, connection: Connection) -> None:
        seed = list(run_digest(connection).encode())
        self._order = np.random.default_rng(seed).permutation(np.sort(new_fact_ids(connection)).astype(int))
        self.origin = f"sample {run_name(connection)}"  # of the sample's own verdicts

    def next(self, connection: Connection, count: int) -> list[Triple]:
        """The first undecided facts in the order."""
        return [triple_of(connection, id_) for id_ in self._next_ids(connection, count)]

    def _next_ids(self, connection: Connection, count: int) -> list[int]:
        stretches = (self._order[start : start + _STRETCH].tolist() for start in range(0, len(self._order), _STRETCH))
        return list(islice((id_ for ids in stretches for id_ in still_undecided(connection, ids)), count))

    def asks_about(self, connection: Connection, fact: Triple, count: int) -> bool:
        """Whether the fact is among the next `count`."""
        return not set(self._next_ids(connection, count)).isdisjoint(ids_of(connection, [fact]))

    def estimate(self, connection: Connection) -> Estimate | None:
        """With a 95% interval. None until the sample has a verdict of its own, or every fact has one."""
        decided, accepted = verdicts_on_new_facts(connection), count_accepted(connection)
        undecided = len(self._order) - len(decided)
        began = min((one.time for one in decided.values() if one.origin == self.origin), default="")
        since = {id_: one for id_, one in decided.items() if one.time >= began}
        order = [id_ for id_ in self._order[: len(decided) + 1].tolist() if id_ in since or id_ not in decided]
        start = [since[id_] for id_ in takewhile(since.__contains__, order)]
        sample, total = self._drawn(start) if undecided else start, len(since) + undecided
        if not sample or not accepted + undecided:
            return None
        right, known = (sum(one.is_right for one in verdicts) for verdicts in (sample, since.values()))
        precision, low, high = (
            (accepted + min(max(share * total - known, 0), undecided)) / (accepted + undecided)
            for share in (right / len(sample), *_wilson(right, len(sample), total))
        )
        return Estimate(precision, low, high, len(sample), right, accepted + undecided)

    def _drawn(self, start: list[Verdict]) -> list[Verdict]:
        """Of the decided start of the order. What was decided elsewhere after sampling ended does not lengthen it."""
        own = [place for place, one in enumerate(start, 1) if one.origin == self.origin]
        if not own:
            return []
        ended = max(start[place - 1].time for place in own)
        return [*start[: own[-1]], *takewhile(lambda one: one.time <= ended, start[own[-1] :])]


def _wilson(right: int, size: int, population: int) -> tuple[float, float]:
    """Wilson's interval, narrowed for a sample drawn without replacement."""
    share, spread = right / size, _Z**2 / size * (population - size) / max(population - 1, 1)
    centre, half = share + spread / 2, math.sqrt(spread * share * (1 - share) + spread**2 / 4)
    return (centre - half) / (1 + spread), (centre + half) / (1 + spread)
