"""The facts whose verdicts would teach the model most.

value = uncertainty × √reach / ((1 + asked of its pattern) × √(1 + asked of its relation))

Uncertainty is 1 at the relation's threshold and falls off on both sides. Reach is the summed uncertainty of the
facts with the same pattern, which one verdict would move too. The divisors spread the questions.
"""

from __future__ import annotations

import numpy as np
from sqlalchemy import Connection

from kb.found import DECIDED_FACTS, STATUSES, UNDECIDED, Triple, split_reason

_POOL = 4000  # facts weighed for one page: those nearest to each relation's threshold
_NEAREST = " UNION ALL ".join(
    f"""SELECT f.head_id, f.relation, f.tail_id, f.reason, f.score, coalesce(r.threshold, 0.5)
        FROM relations r CROSS JOIN found_facts f WHERE f.id IN (SELECT id FROM found_facts
            WHERE relation = r.name AND {STATUSES[status]} AND {UNDECIDED} ORDER BY id {order} LIMIT :each)"""
    for status, order in (("new", "DESC"), ("doubtful", "ASC"))
)


def next_in_queue(connection: Connection, count: int) -> list[Triple]:
    """The `count` undecided facts to ask about next, most useful first."""
    query = connection.exec_driver_sql
    relations = query("SELECT count(*) FROM relations").scalar_one()
    pool = query(_NEAREST, {"each": max(count, _POOL // (2 * relations or 1))}).all()
    if not pool:
        return []
    decided = query(f"SELECT relation, reason FROM {DECIDED_FACTS} WHERE NOT mirrored").all()
    rows = [(row[1], row[3]) for row in pool] + [row[:] for row in decided]
    relation, asked_of_relation = _groups([name for name, _ in rows], len(pool))
    pattern, asked_of_pattern = _groups([(name, _pattern(reason)) for name, reason in rows], len(pool))

    shares = np.clip([row[4:] for row in pool], 1e-6, 1 - 1e-6)
    odds = shares / (1 - shares)
    ratio = odds[:, 0] / odds[:, 1]
    uncertainty = 4 * ratio / (1 + ratio) ** 2
    worth = uncertainty * np.sqrt(np.bincount(pattern, uncertainty)[pattern])
    chosen = []
    for _ in range(min(count, len(pool))):
        best = int(np.argmax(worth / (1 + asked_of_pattern[pattern]) / np.sqrt(1 + asked_of_relation[relation])))
        chosen.append(pool[best][:3])
        worth[best] = -1
        asked_of_pattern[pattern[best]] += 1
        asked_of_relation[relation[best]] += 1
    return chosen


def _pattern(reason: str | None) -> str:
    return next((feature for feature, _ in split_reason(reason)), "")


def _groups(keys: list, undecided: int) -> tuple[np.ndarray, np.ndarray]:
    """The group of each of the first `undecided` keys, and how many of the other keys each group has."""
    numbers: dict[object, int] = {}
    group = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
    return group[:undecided], np.bincount(group[undecided:], minlength=len(numbers))
