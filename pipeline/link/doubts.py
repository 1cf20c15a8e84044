"""Weigh what each span is: its type, and whether it is a whole name."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.special import softmax

from pipeline.annotate.tokens import Tokens
from pipeline.link.clues import FIRST_WORD, KINDS, find_clues, weigh
from pipeline.link.lexicon import CAPITAL, GROUP, NAME, ORG, PERSON, PLACE, THING, UPPER, Lexicon
from pipeline.link.mentions import FITS, NAMED
from pipeline.link.names import (
    ADJECTIVE,
    COMMON,
    FORENAME,
    GLUE,
    LEGAL,
    MARK,
    OPENING,
    PARTICLE,
    STOP,
    Words,
)

_TEMPERATURE = 1.5  # naive Bayes is too sure of itself
# Log odds that the clues must reach to overrule each source of a type.
_TRUST_IN_NER, _TRUST_IN_SHORT_NER, _TRUST_IN_NAME, _TRUST_IN_THING, _TRUST_IN_KB = 2.0, 1.0, 1.0, 3.0, 2.5


def settle_types(spans: pd.DataFrame, tokens: Tokens, words: Words, lexicon: Lexicon) -> pd.DataFrame:
    """The KB's type for a known name. For another, NER's, unless the clues speak against it."""
    first, end, ner, row, marked = (spans[column].to_numpy() for column in ("first", "end", "ner", "row", "marked"))
    flags, short = words.flags[end - 1], end - first == 1
    clues = find_clues(tokens, words.key, first, end)
    clues[short & (flags & FORENAME == 0), FIRST_WORD] = 0
    odds = weigh(lexicon.clue_keys, lexicon.clue_odds, clues)
    odds += np.where(short, _TRUST_IN_SHORT_NER, _TRUST_IN_NER)[:, None] * (ner[:, None] == np.arange(KINDS))
    margin = odds.max(axis=1) - np.median(odds, axis=1)
    needed = np.select([ner < KINDS, ner == NAME, ner == THING], [0, _TRUST_IN_NAME, _TRUST_IN_THING], np.inf)
    types = np.where(margin >= needed, odds.argmax(axis=1), ner)
    types[(flags & LEGAL > 0) & ~short] = ORG

    entity = np.where(row >= 0, np.append(lexicon.entity, -1)[row], -1)
    known = np.append(lexicon.entity_type, NAME)[np.where(spans["entity"] >= 0, spans["entity"], entity)]
    demonym = ((ner == GROUP) | (flags & ADJECTIVE > 0)) & np.append(lexicon.is_alias, False)[row]
    demonym &= np.isin(known, (PLACE, ORG))
    # One word is easily a namesake: a forename, or a person named like a town.
    against = odds[:, PERSON] - odds[np.arange(len(odds)), np.minimum(known, PLACE)]
    namesake = np.where(known == PERSON, (flags & FORENAME > 0) & lexicon.people_have_surnames, against > _TRUST_IN_KB)
    unlinked = short & ~marked & ~demonym & (known < KINDS) & namesake
    plain_word = short & ~marked & (spans["form"] == NAMED) & (flags & COMMON > 0) & ~demonym & (known <= NAME)
    plain_word &= (flags & UPPER == 0) & (ner != GROUP) & (types != PERSON) & ((row < 0) | (ner != known))
    types = np.select([demonym, unlinked, known != NAME], [GROUP, PERSON, known], types)
    odds += _TRUST_IN_KB * np.where(short, 1, 4)[:, None] * ((known[:, None] == np.arange(KINDS)) & ~unlinked[:, None])
    noun_group = short & (types == GROUP) & ~demonym & (flags & ADJECTIVE == 0)
    any_kind = np.select([(types < KINDS) | (types == NAME), types == THING, noun_group], [1, 0.5, 0.3])
    fits = softmax(odds / _TEMPERATURE, axis=1) * any_kind[:, None]
    settled = spans.assign(type=types, row=np.where(unlinked, -1, row), **dict(zip(FITS, fits.T, strict=True)))
    return settled[~plain_word].reset_index(drop=True)


def suspect(spans: pd.DataFrame, tokens: Tokens, words: Words) -> np.ndarray:
    """Names that look like part of a longer one, a job title or a subject of study, or letters after a name."""
    first, end, kind = (spans[column].to_numpy() for column in ("first", "end", "type"))
    flags = np.append(words.flags, [OPENING] * 3)
    proper = flags & (CAPITAL | OPENING | STOP) == CAPITAL
    rare = np.append(0, np.cumsum(words.flags & (COMMON | MARK | STOP) == 0))
    joins = np.append(tokens.lower.isin({"of", "for", "and", "&", "on", "-"}), False)
    goes_on = joins[end] & (kind == ORG) & (flags[end + 1] & (COMMON | STOP) > 0) & (proper[end + 1] | proper[end + 2])
    cut = (
        proper[end]
        | (proper[first - 1] & ((kind != PERSON) | (flags[first - 1] & COMMON == 0)))
        | (flags[first - 1] & (GLUE | PARTICLE) > 0)
    )
    lettered = (flags[end - 1] & UPPER > 0) & (end - first == 1)
    unknown = ((rare[end] == rare[first]) & (end - first < 4)) | lettered | (kind == GROUP)
    return (goes_on | cut | unknown) & ~spans["marked"] & ~spans["is_title"]
