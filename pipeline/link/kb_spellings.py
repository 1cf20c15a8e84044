"""Make one entity of the names in a table of facts that differ only in spelling. The user's own ids stay apart."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kb.knowledge import KnowledgeBase
from pipeline.link.cores import core_of
from pipeline.link.keys import name_keys
from pipeline.link.lexicon import id_keys
from pipeline.link.merging import group_spellings
from pipeline.values.tails import value_tails


def merge_kb_spellings(kb: KnowledgeBase, parted: Sequence[str] = ()) -> KnowledgeBase:
    """The spelling with the most facts names the entity, and the others become its aliases.

    A spelling that a curator has `parted` joins only those with the same letters.
    """
    entities, values = kb.entities, value_tails(kb)
    plain = np.flatnonzero((entities["id"] == entities["name"]) & (entities["type"] == ""))
    group, is_value = np.arange(len(entities)), np.isin(plain, list(values))
    names, amounts = plain[~is_value], plain[is_value]
    group[names] = names[group_spellings(list(map(core_of, entities["name"].iloc[names].tolist())))]
    if parted:
        place = pd.Index(np.unique(name_keys(parted)[0])).get_indexer(name_keys(entities["name"].iloc[names])[0])
        group[names[place >= 0]] = len(entities) + place[place >= 0]
    meanings = id_keys([values[row].id for row in amounts.tolist()])
    group[amounts] = pd.Series(amounts).groupby(meanings).transform("first")

    # A fact between two spellings shows that they are two entities.
    head, tail = (kb.facts[side].to_numpy() for side in ("head", "tail"))
    group = np.where(np.isin(group, group[head][group[head] == group[tail]]), np.arange(len(group)), group)
    if (group == np.arange(len(group))).all():
        return kb
    by_use = np.argsort(-np.bincount(np.append(head, tail), minlength=len(group)), kind="stable")
    return kb.merged(pd.Series(by_use, by_use).groupby(group[by_use]).transform("first").sort_index().to_numpy())
