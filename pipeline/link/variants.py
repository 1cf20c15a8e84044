"""Link a name to the KB by its core, where the KB has it under another spelling."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kb.knowledge import KnowledgeBase
from pipeline.data.mentions import NAMED
from pipeline.link.cores import Core, core_of
from pipeline.link.keys import name_keys
from pipeline.link.lexicon import DATE, GROUP, NAME, NUMBER, ORG, PERSON, PLACE, THING, Lexicon
from pipeline.link.referents import Mention


def with_cores(lexicon: Lexicon, kb: KnowledgeBase) -> Lexicon:
    """One-word aliases of proper names are left out, as many are noise."""
    is_long = kb.aliases["alias"].astype("str").str.contains(" ", regex=False)
    aliases = kb.aliases[is_long | (lexicon.entity_type[kb.aliases["entity"]] > NAME)]
    entity = np.append(np.arange(len(kb.entities)), aliases["entity"]).astype(np.int64)
    names = [*kb.entities["name"].tolist(), *aliases["alias"].tolist()]
    cores = list(map(core_of, names, lexicon.entity_type[entity].tolist(), strict=True))
    table = pd.DataFrame({"key": name_keys([core.text for core in cores])[0], "entity": entity})
    table = table.assign(mark=np.array([core.mark for core in cores], np.int32))
    table = table[(table["key"] != 0) & ~np.isin(entity, lexicon.value_entity)]
    table = table.drop_duplicates(["key", "entity"]).sort_values("key", kind="stable")
    return replace(lexicon, **{f"core_{name}": column.to_numpy() for name, column in table.items()})


def link_variants(mentions: list[Mention], lexicon: Lexicon) -> None:
    """Give options to the names that the dictionary left without any."""
    unlinked = [m for m in mentions if m.form == NAMED and not m.options and not m.referent and m.type != GROUP]
    if not unlinked or not len(lexicon.core_key):
        return
    cores = [core_of(mention.text, mention.type) for mention in unlinked]
    keys = name_keys([core.text for core in cores])[0]
    starts, ends = (np.searchsorted(lexicon.core_key, keys, side) for side in ("left", "right"))
    for place in np.flatnonzero(starts < ends).tolist():
        mention, rows = unlinked[place], slice(starts[place], ends[place])
        listed = zip(lexicon.core_entity[rows].tolist(), lexicon.core_mark[rows].tolist(), strict=True)
        options = [e for e, mark in listed if _may_be(mention, cores[place], int(lexicon.entity_type[e]), mark)]
        if options:
            mention.options, mention.is_ambiguous, mention.is_variant = options, len(options) > 1, True
            mention.type = mention.type if (kind := int(lexicon.entity_type[options[0]])) == NAME else kind


def _may_be(mention: Mention, core: Core, kind: int, mark: int) -> bool:
    """Whether the mention may name an entity of this type, whose own core has this mark."""
    if not core.fits(mark) or kind in (DATE, NUMBER):
        return False
    is_one_word = " " not in core.text
    if kind == PERSON:
        return mention.type == PERSON and not is_one_word
    if core.mark or mark:  # "Hudson Bay" is not the Hudson Bay Company
        companies = (ORG, NAME) if is_one_word else (ORG, NAME, THING, PERSON)
        return kind != PLACE and mention.type in companies and not (core.mark and mention.type == PERSON)
    return mention.type in (kind, NAME) or not is_one_word
