"""Estimate the precision of `new_facts` from a random sample.

The facts that the extractor accepted are shuffled once for each run. The sample is the start of that order, up to
the first undecided fact, and takes in facts decided elsewhere too, so no choice of the queue or the user can skew
it. It estimates how many of all those facts are right. Less the ones known to be right, that is the number right
among the undecided, and the rest of `new_facts` was accepted by the user. Keeping that number between none and
all of them is the estimate's only bias.

A new run draws a new order, because its model has learnt from the last sample.
"""

from __future__ import annotations

import json
import math
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, Row

from kb.found import DECIDED_FACTS, STATUSES, Triple

_Z = 1.96  # 95%


class Estimate(NamedTuple):
    precision: float
    low: float
    high: float
    sampled: int
    right: int
    facts: int  # in `new_facts`


def run_digest(connection: Connection) -> str:
    return connection.exec_driver_sql("SELECT value FROM run WHERE key = 'digest'").scalar() or ""


class Sample:
    """The random order of one run's facts."""

    def __init__(self, connection: Connection) -> None:
        new = f"relation IN (SELECT name FROM relations) AND {STATUSES['new']}"
        ids = connection.exec_driver_sql(f"SELECT json_group_array(id) FROM found_facts WHERE {new}").scalar_one()
        seed = list(run_digest(connection).encode())
        self._order = np.random.default_rng(seed).permutation(np.sort(json.loads(ids)).astype(int))

    def next(self, connection: Connection, count: int) -> list[Triple]:
        """The first undecided facts in the order."""
        decided = _decided(connection)
        ids = [id_ for id_ in self._order[: len(decided) + count].tolist() if id_ not in decided][:count]
        query = "SELECT head_id, relation, tail_id FROM found_facts WHERE id = ?"
        return [connection.exec_driver_sql(query, (id_,)).one()[:] for id_ in ids]

    def estimate(self, connection: Connection) -> Estimate | None:
        """With a 95% interval. None until the sample has a verdict of its own."""
        decided, total = _decided(connection), len(self._order)
        sample, undecided = self._drawn(decided), total - len(decided)
        accepted = connection.exec_driver_sql("SELECT count(*) FROM accepted_facts").scalar_one()
        if not sample or not accepted + undecided:
            return None
        right, known = (sum(one.is_right for one in verdicts) for verdicts in (sample, decided.values()))
        precision, low, high = (
            (accepted + min(max(share * total - known, 0), undecided)) / (accepted + undecided)
            for share in (right / len(sample), *_wilson(right, len(sample), total))
        )
        return Estimate(precision, low, high, len(sample), right, accepted + undecided)

    def _drawn(self, decided: dict[int, Row]) -> list[Row]:
        """The decided start of the order. What was decided elsewhere after sampling ended does not lengthen it."""
        start = [decided[id_] for id_ in takewhile(decided.__contains__, self._order[: len(decided)].tolist())]
        own = [place for place, one in enumerate(start, 1) if one.origin == "sample"]
        if not own:
            return start if len(start) == len(self._order) else []
        ended = max(start[place - 1].time for place in own)
        return [*start[: own[-1]], *takewhile(lambda one: one.time <= ended, start[own[-1] :])]


def _decided(connection: Connection) -> dict[int, Row]:
    """The verdict on each decided fact that the extractor accepted."""
    query = f"""SELECT id, v.verdict = 'accept' AS is_right, v.origin, coalesce(v.decided_at, '') AS time
        FROM {DECIDED_FACTS} WHERE {STATUSES["new"]} ORDER BY v.verdict"""
    return {row.id: row for row in connection.exec_driver_sql(query)}


def _wilson(right: int, size: int, population: int) -> tuple[float, float]:
    """Wilson's interval, narrowed for a sample drawn without replacement."""
    share, spread = right / size, _Z**2 / size * (population - size) / max(population - 1, 1)
    centre, half = share + spread / 2, math.sqrt(spread * share * (1 - share) + spread**2 / 4)
    return (centre - half) / (1 + spread), (centre + half) / (1 + spread)
