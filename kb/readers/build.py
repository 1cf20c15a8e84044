"""Tables of text become a knowledge base of integers. Strings are handled once for each distinct value."""

import numpy as np
import pandas as pd

from kb.errors import IrmieError
from kb.knowledge import KnowledgeBase
from kb.readers.entities import fold, line_of, positions, resolve, tidy, tidy_entities

Listing = tuple[pd.DataFrame, pd.DataFrame]  # entities and aliases, from `tidy_entities`


def build_knowledge(facts: pd.DataFrame, entities: pd.DataFrame | None = None) -> KnowledgeBase:
    """Facts have `head`, `relation`, `tail`. Entities have `name` and may have `id`, `type`, `aliases` (joined by |).

    A head or tail is an entity's id, or else its name or alias, or else a new entity's id and name.
    """
    return link_facts(facts, None if entities is None else tidy_entities(entities))


def link_facts(facts: pd.DataFrame, listing: Listing | None) -> KnowledgeBase:
    ends, distinct = pd.concat([facts["head"], facts["tail"]]).astype("str").factorize(use_na_sentinel=False)
    ids = tidy(pd.Series(distinct))
    if (ids == "").any():
        raise IrmieError("a fact has no head or no tail", "Fill it in, or delete the fact.")
    listed, aliases = listing or tidy_entities(pd.DataFrame())
    if len(listed) and len(ids):
        known = resolve(ids, listed, aliases, lambda at: line_of(facts.index, int(np.argmax(ends == at)) % len(facts)))
        if known.isna().all():
            cause = f"no head or tail, such as {ids[0]!r}, is an id, name or alias in the entities table"
            raise IrmieError(cause, "Give the entities table that belongs to these facts, or none.")
        ids = known.fillna(ids)
    new = ids[positions(ids, listed["id"]) < 0]
    if len(listed) or not ids.equals(pd.Series(distinct)):
        new = new.drop_duplicates()
    entities = pd.concat([listed, pd.DataFrame({"id": new, "name": new, "type": ""})], ignore_index=True)
    entities = entities.astype("str").sort_values("id", ignore_index=True)
    heads, tails = positions(ids, entities["id"])[ends].reshape(2, -1)
    return KnowledgeBase(entities, _number_aliases(aliases, entities), _distinct(heads, facts["relation"], tails))


def _number_aliases(aliases: pd.DataFrame, entities: pd.DataFrame) -> pd.DataFrame:
    rows = positions(aliases["id"], entities["id"]) if len(aliases) else np.empty(0, np.int32)
    table = pd.DataFrame({"entity": rows, "alias": aliases["alias"]})
    table = table[table["alias"] != entities["name"].array[rows]]
    return table.sort_values(["entity", "alias"], ignore_index=True)


def _distinct(heads: np.ndarray, relations: pd.Series, tails: np.ndarray) -> pd.DataFrame:
    codes, names = _number_relations(relations)
    shape = (int(heads.max(initial=0)) + 1, max(len(names), 1), int(tails.max(initial=0)) + 1)
    keys = np.ravel_multi_index((heads, codes, tails), shape)
    keys.sort()
    heads, codes, tails = np.unravel_index(keys[np.diff(keys, prepend=-1) > 0], shape)
    relation = pd.Categorical.from_codes(codes, names)
    return pd.DataFrame({"head": heads.astype(np.int32), "relation": relation, "tail": tails.astype(np.int32)})


def _number_relations(relations: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Spellings that differ only in case are one relation, under the commonest of them."""
    codes, distinct = relations.astype("str").factorize(use_na_sentinel=False)
    spellings = pd.DataFrame({"name": tidy(pd.Series(distinct)), "count": np.bincount(codes)})
    if (spellings["name"] == "").any():
        raise IrmieError("a fact has no relation", "Fill it in, or delete the fact.")
    ranked = spellings.sort_values(["count", "name"], ascending=False)["name"]
    merged, names = ranked.groupby(fold(ranked)).transform("first").sort_index().factorize(sort=True)
    return merged[codes], names
