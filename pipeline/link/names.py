"""Find the spans that are names: NER's, mended and completed."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit

from pipeline.annotate.tokens import Tokens
from pipeline.link.clues import FIRST_WORD, weigh, word_clues
from pipeline.link.keys import find, name_keys
from pipeline.link.lexicon import (
    CAPITAL,
    DATE,
    GROUP,
    NAME,
    NUMBER,
    ORG,
    PERSON,
    PLACE,
    THING,
    UPPER,
    Lexicon,
)

_LABELS = {
    **dict.fromkeys(("PERSON", "PER", "PRS", "PS", "persName"), PERSON),
    **dict.fromkeys(("ORG", "ORGANIZATION", "OG", "orgName"), ORG),
    **dict.fromkeys(("GPE", "LOC", "FAC", "GPE_LOC", "LC", "placeName", "geogName"), PLACE),
    **dict.fromkeys(("NORP", "LANGUAGE"), GROUP),
    **dict.fromkeys(("DATE", "TIME"), DATE),
    **dict.fromkeys(("CARDINAL", "ORDINAL", "MONEY", "PERCENT", "QUANTITY"), NUMBER),
    "": -1,
}
_PARTICLES = {"de", "del", "della", "der", "den", "des", "di", "da", "du", "la", "le", "van", "von", "y", "al", "bin"}
_LEGAL_FORMS = {"inc", "ltd", "llc", "llp", "plc", "corp", "co", "gmbh", "ag", "sa", "limited", "incorporated", "lp"}
HONORIFICS = {"mr.", "mrs.", "ms.", "dr.", "mr", "mrs", "ms", "dr", "miss", "sir", "prof.", "dame", "rev."}
_OPENERS = {"(", "[", ";", ":", "-LRB-", "-RRB-", "--", "—"}
MAX_NAME_TOKENS = 16

(
    PROPER,
    MARK,
    STOP,
    POSSESSIVE,
    PARTICLE,
    OF,
    GLUE,
    COMMA,
    BREAK,
    ADJECTIVE,
    LEGAL,
    OPENING,
    COMMON,
    FORENAME,
    JUNIOR,
) = (1 << bit for bit in range(2, 17))


class Words(NamedTuple):
    """What name finding needs of each token."""

    key: np.ndarray
    power: np.ndarray
    flags: np.ndarray
    label: np.ndarray


class Spans(NamedTuple):
    first: np.ndarray
    end: np.ndarray
    value: np.ndarray  # a type for a name; a row of the lexicon for a dictionary match


@lru_cache(maxsize=2**16)
def _word_flags(word: str) -> int:
    lower = word.lower()
    return (
        CAPITAL * (lower != word and word not in _OPENERS)
        | UPPER * word.isupper()
        | MARK * (word in _OPENERS or not any(map(str.isalnum, word)))
        | POSSESSIVE * (lower in ("'s", "’s"))
        | PARTICLE * (word in _PARTICLES or word == "&")
        | OF * (word == "of")
        | GLUE * (word == "-")
        | COMMA * (word == ",")
        | BREAK * (word in _OPENERS)
        | JUNIOR * (lower in ("jr", "jr.", "sr", "sr."))
        | LEGAL * (lower != word and lower.replace(".", "") in _LEGAL_FORMS)
    )


def describe(tokens: Tokens, lexicon: Lexicon) -> Words:
    key, power = name_keys(tokens.word.values)
    flags = np.array([_word_flags(word) for word in tokens.word.values], np.int32)
    common = find(lexicon.common_words, key) >= 0
    odds = weigh(lexicon.clue_keys, lexicon.clue_odds, word_clues(key, FIRST_WORD)[:, None])
    titles = np.fromiter(map(HONORIFICS.__contains__, tokens.lower.values), bool)
    flags |= COMMON * (common | titles) | FORENAME * (~common & ~titles & (odds[:, PERSON] > 0.5))
    key, power, flags = (column[tokens.word.codes] for column in (key, power, flags))
    flags |= PROPER * tokens.tag.isin({"NNP", "NNPS", "PROPN", "NE"}) | STOP * tokens.stop
    flags |= ADJECTIVE * tokens.tag.isin({"JJ", "ADJ"})
    flags[tokens.sentence_bounds[:-1]] |= OPENING
    if not tokens.tag.isin({"NE", "ART"}).any():  # German's tags: there every noun has a capital
        flags[flags & (CAPITAL | COMMON | STOP | ADJECTIVE | OPENING) == CAPITAL] |= PROPER
    spaced = np.append(True, tokens.start[1:] != tokens.end[:-1])
    flags[spaced] &= ~GLUE
    return Words(key, power, flags, tokens.entity.map(lambda label: _LABELS.get(label, THING), np.int16))


def find_names(tokens: Tokens, words: Words) -> Spans:
    return Spans(*np.ascontiguousarray(_find_names(words.flags, words.label, tokens.begins_entity).T))


def type_at(names: Spans, token: np.ndarray) -> np.ndarray:
    """The type of the name that each token is in, or NAME."""
    name = np.searchsorted(names.first, token, side="right") - 1
    return np.where(np.append(names.end, 0)[name] > token, np.append(names.value, NAME)[name], NAME)


@njit(cache=True)
def _is_proper(flags: np.ndarray, token: int) -> bool:
    return token < len(flags) and flags[token] & (CAPITAL | PROPER | MARK) == CAPITAL | PROPER


@njit(cache=True)
def _find_names(flags: np.ndarray, label: np.ndarray, begins: np.ndarray) -> np.ndarray:
    count, found = 0, np.empty((len(flags), 3), np.int32)
    first = 0
    while first < len(flags):
        kind, end = label[first], first + 1
        lone_stop = end == len(flags) or begins[end] or label[end] != kind
        article = flags[first] & STOP and not flags[first] & (UPPER | PROPER) and kind != NUMBER
        if flags[first] & (MARK | POSSESSIVE) or (
            article and (lone_stop or flags[first] & (CAPITAL | OPENING) != CAPITAL)
        ):
            first += 1
            continue
        if kind < 0 and not _is_proper(flags, first):
            first += 1
            continue
        kind = NAME if kind < 0 else kind
        while end < len(flags) and not flags[end] & (OPENING | BREAK):
            listing = flags[end] & COMMA and kind not in (DATE, NUMBER)
            if label[end] >= 0 and label[end] == label[end - 1] and not begins[end] and not listing:
                end += 1
                continue
            if kind in (DATE, NUMBER) or flags[end - 1] & (MARK | POSSESSIVE):
                break
            # NER stopped here. Go on if the proper nouns do.
            link = flags[end] & (PARTICLE | GLUE) or (
                flags[end] & OF and kind in (ORG, NAME) and label[end - 1] != PERSON
            )
            following = end + 1 if link else end
            if following == len(flags) or flags[following] & OPENING:
                break
            if flags[end] & COMMA and end + 1 < len(flags) and flags[end + 1] & (LEGAL | JUNIOR):
                following = end + 1
            elif not _is_proper(flags, following) or label[following] in (DATE, NUMBER):
                break
            if label[following] == PERSON and kind != PERSON and not flags[end] & (PARTICLE | GLUE):
                if link or end - first > 1 or not flags[first] & FORENAME:
                    break  # a title or an employer, then the person
                kind = PERSON
            if flags[end] & OF and kind == NAME and end - first == 1:
                break  # an office, then its organisation
            if label[following] >= 0 and kind != PERSON and not flags[end] & OF:
                kind = label[following] if label[following] in (kind, ORG) else NAME
            elif kind in (PLACE, GROUP):
                kind = NAME
            end = following + 1
        last = end
        while last > first + 1 and (
            flags[last - 1] & (MARK | POSSESSIVE) or flags[last - 1] & (STOP | CAPITAL) == STOP
        ):
            last -= 1
        capitalised = kind in (DATE, NUMBER)
        for token in range(first, last):
            capitalised |= flags[token] & CAPITAL > 0
        if capitalised and last - first <= MAX_NAME_TOKENS:
            found[count] = first, last, ORG if last - first > 1 and flags[last - 1] & LEGAL else kind
            count += 1
        first = end
    return found[:count]
