"""Entities as integers in the pipeline, and as ids and names for the user.

An entity of the KB is its row there. Any other is a negative hash of its name, and its id is `new:` and the
letters of that name, so both are the same in every run.
"""

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from kb.ids import NEW
from kb.letters import letters_of
from pipeline.data.mentions import Mentions
from pipeline.link.keys import name_keys
from pipeline.link.lexicon import id_keys


def outside_kb(keys: np.ndarray) -> np.ndarray:
    return (keys | np.uint64(1 << 63)).view(np.int64)


def new_entities(mentions: Mentions, rows: np.ndarray, types: tuple[str, ...]) -> pd.DataFrame:
    """`entity`, `id`, `name` and `type` for the named entities outside the KB among these mentions."""
    rows = rows[(mentions.entity[rows] < 0) & mentions.identified[rows]]
    rows = rows[np.unique(mentions.entity[rows], return_index=True)[1]]
    names, given = ([column[row] for row in rows.tolist()] for column in (mentions.name, mentions.given_id))
    ids = [own or NEW + letters for own, letters in zip(given, letters_of(names).to_pylist(), strict=True)]
    columns = {"id": ids, "name": names, "type": np.array(types)[mentions.type[rows]]}
    return pd.DataFrame(columns, dtype="str").assign(entity=mentions.entity[rows])


def spelled_entities(mentions: Mentions, rows: np.ndarray, types: tuple[str, ...]) -> pd.DataFrame:
    """`new_entities` with their `aliases` in the shard, joined by |. The KB's entities that have any get a row too."""
    spelled = np.flatnonzero(mentions.alias.map(bool) & mentions.identified)
    aliases = pd.Series([mentions.alias[row] for row in spelled.tolist()], mentions.entity[spelled], "str")
    aliases = aliases.groupby(level=0).agg(lambda own: "|".join(sorted(set(own))))
    in_kb = pd.DataFrame({"entity": aliases.index[aliases.index >= 0], "id": "", "name": "", "type": ""})
    table = pd.concat([new_entities(mentions, np.append(rows, spelled), types), in_kb], ignore_index=True)
    return table.assign(aliases=table["entity"].map(aliases).astype("str").fillna(""))


def entities_of(ids: pd.Series, kb_ids: pd.Series) -> np.ndarray:
    """The integer of each id."""
    by_name = name_keys(ids.str.removeprefix(NEW))[0]
    rows = pd.Index(kb_ids).get_indexer(ids)
    return np.where(rows >= 0, rows, outside_kb(np.where(ids.str.startswith(NEW), by_name, id_keys(ids))))


def look_up(entities: np.ndarray, kb_entities: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """`id` and `name` for each integer; missing for one that nothing names."""
    new = new if new["entity"].is_unique else new.drop_duplicates("entity")
    in_kb, new_row = entities >= 0, pd.Index(new["entity"]).get_indexer(entities)

    def column(name: str) -> ExtensionArray:
        found = np.full(len(entities), None)
        found[new_row >= 0] = new[name].array[new_row[new_row >= 0]]
        found[in_kb] = kb_entities[name].array[entities[in_kb]]
        return pd.array(found, "str")

    return pd.DataFrame({"id": column("id"), "name": column("name")})
