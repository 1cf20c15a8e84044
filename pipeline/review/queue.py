"""The facts whose verdicts would teach the model most.

value = uncertainty × √reach / ((1 + asked of its pattern) × √(1 + asked of its relation))

Uncertainty is 1 somewhat above the relation's threshold, where about half of the facts are right, and falls off on both
sides. Reach is the summed uncertainty of the facts with the same pattern, which one verdict would move too. The
divisors spread the questions.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from sqlalchemy import Connection

from kb.found import Triple, split_reason
from kb.overview import list_relations
from kb.undecided import decided_reasons, nearest_to_thresholds

_AIM = 3.0  # times the odds of the threshold
_POOL = 4000  # facts weighed for one page: those nearest to each relation's threshold


def next_in_queue(connection: Connection, count: int, skipped: Sequence[int] = ()) -> list[Triple]:
    """The `count` undecided facts to ask about next, most useful first. `skipped` holds ids to leave out."""
    sides = 2 * len(list_relations(connection))
    pool = nearest_to_thresholds(connection, max(count, _POOL // (sides or 1)), skipped)
    if not pool:
        return []
    rows = [(row.relation, row.reason) for row in pool] + decided_reasons(connection)
    relation, asked_of_relation = _groups([name for name, _ in rows], len(pool))
    pattern, asked_of_pattern = _groups([(name, _pattern(reason)) for name, reason in rows], len(pool))

    shares = np.clip([(row.score, row.threshold) for row in pool], 1e-6, 1 - 1e-6)
    odds = shares / (1 - shares)
    ratio = odds[:, 0] / (_AIM * odds[:, 1])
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


@lru_cache(maxsize=2**16)  # each page asks about the same facts
def _pattern(reason: str | None) -> str:
    return next((feature for feature, _ in split_reason(reason)), "")


def _groups(keys: list, undecided: int) -> tuple[np.ndarray, np.ndarray]:
    """The group of each of the first `undecided` keys, and how many of the other keys each group has."""
    numbers: dict[object, int] = {}
    group = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
    return group[:undecided], np.bincount(group[undecided:], minlength=len(numbers))
