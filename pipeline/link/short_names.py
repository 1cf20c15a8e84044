"""Link names that the KB and the text give at different lengths: "Acme" and "Acme Tool Works Inc".

The words alone do not show that these are one entity, so the document must also name one of its neighbours in the KB.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from kb.knowledge import KnowledgeBase
from pipeline.data.mentions import NAMED
from pipeline.link.cores import core_of
from pipeline.link.keys import name_keys
from pipeline.link.lexicon import NAME, PLACE, Lexicon
from pipeline.link.namesakes import count_signs
from pipeline.link.referents import Mention


def with_short_names(lexicon: Lexicon, kb: KnowledgeBase) -> Lexicon:
    """Of the entities that were given by name alone: names of one word, and the "Ashby" of the place "Ashby, Kent"."""
    names, kinds = kb.entities["name"], lexicon.entity_type
    is_plain = (kb.entities["id"] == names) & (kb.entities["type"] == "") & (kinds <= NAME)
    is_plain &= ~kb.entities.index.isin(lexicon.value_entity)
    is_word = ~names.str.contains(" ", regex=False) & (kinds != PLACE)
    has_region = names.str.contains(", ", regex=False) & (kinds == PLACE)
    entity = np.flatnonzero(is_plain & (is_word | has_region))
    keys = name_keys(names.iloc[entity].str.replace(", .*", "", regex=True))[0]
    table = pd.DataFrame({"key": keys, "entity": entity}).sort_values("key", kind="stable")
    return replace(lexicon, short_key=table["key"].to_numpy(), short_entity=table["entity"].to_numpy())


def link_short_names(mentions: list[Mention], lexicon: Lexicon) -> None:
    """Give options to one document's firms and places that have none."""
    if not len(lexicon.short_key):
        return
    named = [m for m in mentions if m.form == NAMED and not m.referent]
    neighbours = np.array([m.options[0] for m in named if m.options and not m.is_ambiguous], np.uint64)
    if not len(neighbours) or not (shortened := _shortened(named)):
        return
    keys = np.array([key for _, key, _ in shortened], np.uint64)
    starts, ends = (np.searchsorted(lexicon.short_key, keys, side) for side in ("left", "right"))
    for (mention, _, is_place), start, end in zip(shortened, starts, ends, strict=True):
        spelled = [e for e in lexicon.short_entity[start:end].tolist() if (lexicon.entity_type[e] == PLACE) == is_place]
        if len(options := [entity for entity in spelled if count_signs(entity, neighbours, lexicon)]) == 1:
            mention.options, mention.is_variant = options, True


def _shortened(named: list[Mention]) -> list[tuple[Mention, int, bool]]:
    """Each mention that may have a short name in the KB, that name's key, and whether it is a place's.

    A firm's is its first word, if only a legal form follows, or if the document uses the word and for no other firm.
    """
    firms = [(m, own.text) for m in named if (own := core_of(m.text)).mark]
    lone_words = {m.words[0] for m in named if len(m.words) == 1}
    found = [(m, m.key, True) for m in named if m.type == PLACE and not m.options]
    for mention, core in firms:
        word = core.split()[0]
        is_only_one = all(other == core for _, other in firms if other.split()[0] == word)
        if not mention.options and (word == core or (word in lone_words and is_only_one)):
            found.append((mention, int(name_keys([word])[0][0]), False))
    return found
