"""Find the KB's names in the tokens."""

from __future__ import annotations

import numpy as np
from numba import njit

from pipeline.link.lexicon import (
    CAPITAL,
    DATE,
    FILTER_SHIFT,
    NAME,
    NUMBER,
    ORG,
    PERSON,
    PLACE,
    UPPER,
    Lexicon,
)
from pipeline.link.names import (
    ADJECTIVE,
    COMMA,
    MAX_NAME_TOKENS,
    OF,
    OPENING,
    PARTICLE,
    POSSESSIVE,
    PROPER,
    STOP,
    Spans,
    Words,
)


def match_dictionary(words: Words, names: Spans, lexicon: Lexicon, any_case: bool = False) -> Spans:
    """The longest matches, from left to right, that can be trusted. `any_case` trusts lower-case ones too."""
    inside = np.full(len(words.key) + 1, -1, np.int16)
    lengths = names.end - names.first - 1
    inner = np.repeat(names.first + 1 - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())
    if (words.label >= 0).any():  # without NER, runs of proper nouns are too rough to overrule the KB
        inside[inner] = np.repeat(names.value, lengths)
    entries = lexicon.keys, lexicon.entity, lexicon.entity_type, lexicon.case, lexicon.filter
    return Spans(*np.ascontiguousarray(_match(*words, inside, *entries, any_case).T))


@njit(cache=True)
def _match(
    key: np.ndarray,
    power: np.ndarray,
    flags: np.ndarray,
    label: np.ndarray,
    inside: np.ndarray,
    keys: np.ndarray,
    entity: np.ndarray,
    entity_type: np.ndarray,
    case: np.ndarray,
    present: np.ndarray,
    any_case: bool,
) -> np.ndarray:
    count, found = 0, np.empty((len(key), 3), np.int32)
    first = 0
    while first < len(key):
        resume, running, some, every = first + 1, np.uint64(0), 0, -1
        comma, best = 0, -1
        for last in range(first, min(first + MAX_NAME_TOKENS, len(key))):
            if key[first] == 0 or (last > first and flags[last] & OPENING):
                break
            if key[last] == 0:
                comma = comma or (last if flags[last] & COMMA else 0)
                continue
            running = running * power[last] + key[last]
            some, every = some | flags[last], every & flags[last]
            if not present[running >> np.uint64(FILTER_SHIFT)]:
                continue
            row = np.searchsorted(keys, running)
            if row == len(keys) or keys[row] != running:
                continue
            kind = entity_type[entity[row]]
            if some & case[row] != case[row] or (every & STOP and not (every & UPPER and label[first] >= 0)):
                continue
            if kind <= NAME and kind not in (DATE, NUMBER) and not (any_case and not some & CAPITAL):
                plain = label[first] < 0 and not some & (PROPER | ADJECTIVE)
                if not flags[first] & CAPITAL or (flags[first] & OPENING and last == first and plain):
                    continue
                if not flags[last] & CAPITAL and flags[first] & (STOP | OPENING) and label[last] < 0:
                    continue
                # Part of a longer name is no mention, but a title may come before a person's full name.
                titled = kind == PERSON and last > first and not flags[first - 1] & (PARTICLE | OF)
                listed = inside[last + 1] >= 0 and flags[last + 1] & (COMMA | POSSESSIVE) and kind != ORG
                if (inside[first] >= 0 and not titled) or (inside[last + 1] >= 0 and not listed):
                    continue
            best, resume = row, comma if comma and kind == PLACE else last + 1
        if best >= 0:
            found[count] = first, resume, best
            count += 1
        first = resume
    return found[:count]
