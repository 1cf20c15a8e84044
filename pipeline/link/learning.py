"""Put the lexicon together: first the KB's spellings, with which the corpus is surveyed, and then all the rest."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from kb.knowledge import KnowledgeBase
from pipeline.data.values import KINDS
from pipeline.link.entity_types import USUAL_TYPES, infer_types
from pipeline.link.lexicon import NER_TYPES, Lexicon, untyped_lexicon
from pipeline.link.namesakes import with_signs
from pipeline.link.people import with_forenames
from pipeline.link.short_names import with_short_names
from pipeline.link.survey import Survey
from pipeline.link.value_spans import KIND_NAMES, with_values
from pipeline.link.variants import with_cores
from pipeline.values.tails import value_tails


def learn_lexicon(kb: KnowledgeBase, written: pd.DataFrame, survey: Callable[[Lexicon], Survey]) -> Lexicon:
    """`written` is the user's table of relations."""
    values = value_tails(kb)
    spellings, named_types = untyped_lexicon(kb, without=list(values)), _named_types(written)
    lexicon = infer_types(_declared(kb, named_types), spellings, survey(spellings))
    known = {name.lower() for name in lexicon.type_names}
    unknown = [name for name in named_types["type"].drop_duplicates() if name.lower() not in known]
    lexicon = replace(lexicon, types=np.array([*lexicon.type_names, *unknown]))
    lexicon = with_values(lexicon, values, _wanted_values(kb, written))
    return with_forenames(with_signs(with_short_names(with_cores(lexicon, kb), kb), kb))


def _named_types(written: pd.DataFrame) -> pd.DataFrame:
    """`relation`, `side` and `type`, for the types that are the user's own."""
    sides = [written.assign(side=side, type=written[f"{side}_type"]) for side in ("head", "tail")]
    named = pd.concat(sides)[["relation", "side", "type"]]
    named["type"] = named["type"].groupby(named["type"].str.lower().to_numpy()).transform("first")
    built_in = ["", *USUAL_TYPES, *KIND_NAMES, *map(str.lower, NER_TYPES)]
    return named[~named["type"].str.lower().isin(built_in)].drop_duplicates()


def _declared(kb: KnowledgeBase, named_types: pd.DataFrame) -> KnowledgeBase:
    """An entity without a type gets the one that the table of relations gives its side of a fact."""
    types = kb.entities["type"].copy()
    for relation, side, name in named_types.itertuples(index=False):
        rows = kb.facts.loc[kb.facts["relation"] == relation, side]
        types[types.index.isin(rows) & (types == "")] = name
    return replace(kb, entities=kb.entities.assign(type=types))


def _wanted_values(kb: KnowledgeBase, written: pd.DataFrame) -> set[str]:
    """The kinds that the table names. A relation with neither facts nor a type may have any."""
    has_facts = written["relation"].isin(kb.facts["relation"].unique())
    if ((written["tail_type"] == "") & ~has_facts).any():
        return set(KINDS)
    return {KIND_NAMES[name] for name in written["tail_type"].str.lower() if name in KIND_NAMES}
