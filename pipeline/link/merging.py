"""Make one entity of the new names that different documents spell differently."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from kb.ids import NEW
from pipeline.link.cores import Core, core_of
from pipeline.link.keys import name_keys
from pipeline.link.lexicon import NAME, NER_TYPES, ORG, THING

_POINT = re.compile(r"(?<=\d)[.,:/-](?=\d)")


def group_spellings(cores: Sequence[Core]) -> np.ndarray:
    """For each core, the place of the first that names the same entity. One with no mark joins a sole marked one."""
    texts = [core.text if core.text.isalpha() else _POINT.sub("point", core.text) for core in cores]  # 1.5 is not 15
    table = pd.DataFrame({"key": name_keys(texts)[0], "mark": [core.mark for core in cores]})
    shared = table[table["key"].duplicated(keep=False) & (table["key"] != 0)]
    marks = shared["mark"].where(shared["mark"] > 0).groupby(shared["key"])
    mark = shared["mark"].mask(marks.transform("nunique") == 1, marks.transform("max"))
    first = np.arange(len(cores))
    first[shared.index] = shared.index.to_series().groupby([shared["key"], mark]).transform("first")
    return first


def merge_new_entities(new: pd.DataFrame) -> tuple[pd.Series, pd.DataFrame]:
    """From all shards' `spelled_entities`: the entity that each becomes, and a row for each of those.

    The fullest spelling that is not in capitals names an entity, and the others join its `aliases`.
    """
    spellings = new.assign(alias=new["aliases"].str.split("|")).explode("alias")[["entity", "alias"]]
    spellings = pd.concat([spellings, new[["entity"]].assign(alias=new["name"])]).query("alias != ''")
    ranked = new.assign(capitals=new["name"].str.isupper(), length=-new["name"].str.len())
    ranked = ranked.sort_values(["capitals", "length", "name"]).drop_duplicates("entity")
    named = ranked[ranked["id"].str.startswith(NEW) & (ranked["entity"] < 0)]

    becomes = pd.Series(ranked["entity"].to_numpy(), ranked["entity"].to_numpy())
    for kind, kin in named.groupby(named["type"].map(_family)):
        cores = [core_of(name, kind) for name in kin["name"].tolist()]
        becomes[kin["entity"].to_numpy()] = kin["entity"].to_numpy()[group_spellings(cores)]
    defined = _defined_elsewhere(named, spellings.assign(entity=spellings["entity"].map(becomes)))
    becomes[:] = renumbered(becomes.to_numpy(), defined)

    kept = ranked[ranked["entity"].isin(becomes)].drop(columns=["capitals", "length"])
    spellings = spellings.assign(entity=spellings["entity"].map(becomes)).drop_duplicates().sort_values("alias")
    others = spellings[spellings["alias"] != spellings["entity"].map(kept.set_index("entity")["name"])]
    aliases = kept["entity"].map(others.groupby("entity")["alias"].agg("|".join))
    return becomes, kept.assign(aliases=aliases.astype("str").fillna(""))


def _family(type_name: str) -> int:
    """A type that stands for all those which NER confuses with this one."""
    kind = NER_TYPES.index(type_name) if type_name in NER_TYPES else NAME + 1
    return NAME if kind in (ORG, THING) else kind


def renumbered(entities: np.ndarray, becomes: pd.Series) -> np.ndarray:
    """Unlike `Series.map`, this never takes the numbers through floats, which would round them."""
    row = becomes.index.get_indexer(entities)
    return np.where(row >= 0, np.append(becomes.to_numpy(np.int64), 0)[row], entities)


def _defined_elsewhere(named: pd.DataFrame, spellings: pd.DataFrame) -> pd.Series:
    """For an entity that is named only by an abbreviation, the one entity for which some document defines that."""
    short = named[named["name"].str.fullmatch(r"[A-Z][A-Z\d.&-]{2,7}") & (named["aliases"] == "")]
    meanings = short[["entity", "name"]].merge(spellings.drop_duplicates(), left_on="name", right_on="alias")
    meanings = meanings[meanings["entity_x"] != meanings["entity_y"]].drop_duplicates("entity_x", keep=False)
    return meanings[~meanings["entity_y"].isin(meanings["entity_x"])].set_index("entity_x")["entity_y"]
