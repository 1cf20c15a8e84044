"""After the final check, let the facts that one sentence may state compete.

The verifier reads each alone. In "Ann, a pupil of Bo, sang in Oslo" it may agree that Ann sang there and that Bo did.
That it is surer of Ann counts against Bo. Names in one list, as in "Ann and Bo sang", are no rivals.
"""

import numpy as np
import pandas as pd
from scipy.special import expit

from pipeline.data.candidates import Candidates
from pipeline.data.documents import Document
from pipeline.label.lists import find_lists

# Keys that are unique in a corpus: of an entity in a sentence, and of the list where that first names it.
PLACE_COLUMNS = ["head_place", "tail_place", "head_list", "tail_list"]
_SHARPNESS = 2.0  # a lead of 1 in log odds makes a relation the better reading with a chance of σ(this)


def find_places(candidates: Candidates, documents: list[Document]) -> pd.DataFrame:
    """PLACE_COLUMNS and `competes`. A pair across sentences does not, nor one that the corpus marks as its only one."""
    shard = candidates.shard
    mentions = pd.Series(np.arange(len(shard.mentions)))
    first_of_entity = mentions.groupby([shard.sentence, shard.mentions.entity]).transform("min").to_numpy()
    first_of_list = mentions.groupby(find_lists(shard)).transform("min").to_numpy()
    entities = first_of_entity[candidates.pairs]
    offsets = shard.mentions.start_char[np.hstack([entities, first_of_list[entities]])]
    ids = pd.util.hash_array(np.array([document.id for document in documents], object)).view(np.int64)
    places = pd.DataFrame(ids[candidates.document, None] ^ offsets, columns=PLACE_COLUMNS)
    return places.assign(competes=~candidates.is_across & ~candidates.marked)


def best_of_same_fact(rows: pd.DataFrame, log_odds: pd.Series) -> pd.Series:
    """What a sentence says of "he", it says of "his"."""
    return log_odds.groupby([rows["head_place"], rows["relation"], rows["tail_place"]]).transform("max")


def rival_chances(rows: pd.DataFrame, log_odds: pd.Series) -> pd.DataFrame:
    """For each row, the chance of the likeliest that differs from it only in its `head`, `tail` or `relation`.

    A pair may well have two relations, so the other counts only as far as it is the better reading.
    """
    parts = {"head": rows["head_list"], "tail": rows["tail_list"], "relation": rows["relation"]}
    own = log_odds.groupby(list(parts.values())).transform("max")
    rivals = pd.DataFrame(index=rows.index)
    for name, differs in parts.items():
        shared = [keys for other, keys in parts.items() if other != name]
        rivals[name] = _best_other(own, differs, own.groupby(shared).ngroup())
    chances = expit(rivals)
    chances["relation"] *= expit(_SHARPNESS * (rivals["relation"] - own))
    return chances


def _best_other(log_odds: pd.Series, member: pd.Series, group: pd.Series) -> pd.Series:
    """For each row, the highest log odds of another member of its group, or -inf."""
    by_group = log_odds.groupby(group)
    leads = member == member.loc[by_group.transform("idxmax")].to_numpy()
    runner_up = log_odds.mask(leads, -np.inf).groupby(group).transform("max")
    return runner_up.where(leads, by_group.transform("max"))
