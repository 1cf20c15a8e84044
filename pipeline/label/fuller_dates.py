"""A date in the text states a given fact that has only its month or its year: "3 May 1982" states "1982"."""

import numpy as np
import pandas as pd

from pipeline.data.candidates import Candidates
from pipeline.label.matching import FactIndex, pair_keys


def tail_readings(candidates: Candidates) -> dict[str, np.ndarray]:
    """The entities that each tail may stand for, the most precise first. `month` and `year` may be -1."""
    mentions, tail = candidates.shard.mentions, candidates.tail
    return {"tail": mentions.entity[tail], "month": mentions.month[tail], "year": mentions.year[tail]}


def kb_pairs(candidates: Candidates) -> np.ndarray:
    """Two rows: the heads and the tails of all the pairs of the KB's entities that the candidates may stand for."""
    head = candidates.entities[0]
    pairs = np.hstack([np.stack([head, tail]) for tail in tail_readings(candidates).values()])
    return pairs[:, (pairs >= 0).all(axis=0)]


def matched_entities(candidates: Candidates, facts: FactIndex) -> tuple[np.ndarray, np.ndarray]:
    """The heads and the tails, with a date as vague as a given fact of its head has it."""
    pairs = pd.DataFrame({"head": candidates.entities[0], **tail_readings(candidates)})
    return pairs["head"].to_numpy(), given_tails(pairs, facts)


def given_tails(rows: pd.DataFrame, facts: FactIndex) -> np.ndarray:
    """For rows of `head` and `tail_readings`: the most precise reading that makes a given fact, or else the tail.

    If the rows have a `relation`, the fact must be of that one.
    """
    tails = rows["tail"].to_numpy(np.int64, copy=True)
    dates = np.flatnonzero((rows["month"] >= 0) | (rows["year"] >= 0))
    for reading in ("year", "month", "tail") if len(dates) else ():
        read = rows.iloc[dates].assign(tail=rows[reading].to_numpy()[dates])
        if "relation" in rows:
            is_given = facts.hold(read)
        else:
            is_given = facts.relations_of(pair_keys(read["head"], read["tail"])).sum(axis=1) > 0
        tails[dates[is_given]] = read["tail"][is_given]
    return tails


def with_given_tails(rows: pd.DataFrame, facts: FactIndex) -> pd.DataFrame:
    """So a fuller date is evidence for the given fact, and no new one."""
    return rows.assign(tail=given_tails(rows, facts))


def states_given_fact(rows: pd.DataFrame, facts: FactIndex) -> np.ndarray:
    """For rows of `head`, `relation` and `tail_readings`."""
    return facts.hold(with_given_tails(rows, facts))
