"""Why a given fact matched no sentence, and how the text may spell a name that was not found."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from rapidfuzz import fuzz, process, utils

from kb.knowledge import KnowledgeBase
from kb.letters import letters_of
from pipeline.data.shard import MapShards, ShardFiles
from pipeline.label.fuller_dates import kb_pairs
from pipeline.label.matching import pair_keys
from pipeline.label.pairing import find_candidates

# By whether the text names the head (2) and the tail (1). A fact that matched a sentence has none.
_REASONS = (None, "head not found", "tail not found", "never together")
MAX_SOUGHT = 10_000  # entities whose near spellings are sought: those in the most facts
_NEIGHBOURS = 3  # names that are compared on each side, in each of three sorted lists
_MIN_LIKENESS = 80  # of 100. "Acme Corp" is near "Acme", and "John Smith" is not near "John"
_SPELLINGS = 3
_FACTS_A_BATCH = 500_000


def unmatched_tables(
    kb: KnowledgeBase, shards: list[ShardFiles], map_shards: MapShards
) -> Iterator[tuple[str, pd.DataFrame]]:
    """The rows of the tables `sought`, `named_facts` and `near_spellings`."""
    is_named, pairs, other_names = np.zeros(len(kb.entities), bool), [], set[str]()
    for entities, together, names in map_shards(_survey, [(shard,) for shard in shards], "Explaining"):
        is_named[entities] = True
        pairs.append(together)
        other_names.update(names)
    yield "sought", pd.DataFrame({"relation": kb.relations})
    ids, named = kb.entities["id"].array, kb.facts[is_named[kb.facts["head"]] | is_named[kb.facts["tail"]]]
    is_matched = np.isin(pair_keys(named["head"], named["tail"]), np.concatenate(pairs))
    reasons = np.where(is_matched, 0, 2 * is_named[named["head"]] + is_named[named["tail"]])
    named = named.assign(reason=pd.Series(np.array(_REASONS)[reasons], named.index, object))
    for start in range(0, len(named), _FACTS_A_BATCH):
        batch = named.iloc[start : start + _FACTS_A_BATCH]
        yield "named_facts", batch.assign(head_id=ids[batch["head"]], tail_id=ids[batch["tail"]])

    missed_facts = np.bincount(kb.facts[["head", "tail"]].to_numpy().ravel(), minlength=len(ids)) * ~is_named
    sought = np.argsort(-missed_facts, kind="stable")[: min(np.count_nonzero(missed_facts), MAX_SOUGHT)]
    # The text's spelling may be another entity of the KB, as when one row of the facts has a typing error.
    in_text = sorted(other_names.union(kb.entities["name"][is_named]))
    near = near_spellings(kb.entities["name"].iloc[sought].tolist(), in_text)
    yield "near_spellings", pd.DataFrame({"entity_id": ids[sought[near.index]], "spellings": near.array})


def _survey(files: ShardFiles) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The KB's entities in a shard, the keys of their pairs that are candidates, and the names of other entities."""
    shard = files.load()
    entities = np.concatenate([shard.mentions.entity, shard.mentions.month, shard.mentions.year])
    pairs = pair_keys(*kb_pairs(find_candidates(shard)))
    return np.unique(entities[entities >= 0]), np.unique(pairs), list(filter(None, shard.mentions.name.values))


def near_spellings(names: list[str], in_text: list[str]) -> pd.Series:
    """The likest spellings, joined by |, by the position of each name that has any.

    To compare all with all would take too long. A name is compared with its neighbours when all are sorted by their
    letters, by their letters backwards, and by their sorted words.
    """
    if not names or not in_text:
        return pd.Series([], np.zeros(0, int), "str")
    neighbours = np.hstack([_neighbours(*keys) for keys in zip(_sort_keys(names), _sort_keys(in_text), strict=True)])
    pairs = pd.DataFrame({"name": np.arange(len(names)).repeat(neighbours.shape[1]), "other": neighbours.ravel()})
    pairs = pairs.drop_duplicates()
    wanted, offered = [names[row] for row in pairs["name"]], [in_text[row] for row in pairs["other"]]
    scorers = fuzz.token_sort_ratio, fuzz.token_set_ratio
    likeness = np.mean([process.cpdist(wanted, offered, scorer=s, processor=utils.default_process) for s in scorers], 0)
    near = pairs.assign(spelling=pd.array(offered, "str"), likeness=likeness)[likeness >= _MIN_LIKENESS]
    best = near.sort_values(["likeness", "other"], ascending=[False, True]).groupby("name").head(_SPELLINGS)
    return best.groupby("name")["spelling"].agg("|".join)


def _sort_keys(names: list[str]) -> Iterator[np.ndarray]:
    letters = letters_of(names).to_pylist()
    by_word = letters_of([" ".join(sorted(name.lower().split())) for name in names]).to_pylist()
    return (np.array(keys, object) for keys in (letters, [key[::-1] for key in letters], by_word))


def _neighbours(keys: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each key, the positions of the others that sort next to it."""
    order = np.argsort(others, kind="stable")
    places = np.searchsorted(others[order], keys)[:, None] + np.arange(-_NEIGHBOURS, _NEIGHBOURS)
    return order[places.clip(0, len(others) - 1)]
