"""Find the spans that are names: NER's, mended and completed."""

from typing import NamedTuple

import numpy as np

from pipeline.compiled import compiled, subroutine
from pipeline.data.tokens import Tokens
from pipeline.link.lexicon import CAPITAL, DATE, GROUP, NAME, NUMBER, ORG, PERSON, PLACE, UPPER
from pipeline.link.words import (
    BREAK,
    COMMA,
    FORENAME,
    GLUE,
    JUNIOR,
    LEGAL,
    MARK,
    NO_ENTITY,
    OF,
    OPENING,
    PARTICLE,
    POSSESSIVE,
    PROPER,
    STOP,
    Words,
)

MAX_NAME_TOKENS = 16


class Names(NamedTuple):
    """Runs of tokens [first, end), in text order."""

    first: np.ndarray
    end: np.ndarray
    type: np.ndarray

    def type_at(self, token: np.ndarray) -> np.ndarray:
        """The type of the name that each token is in, or NAME."""
        name = np.searchsorted(self.first, token, side="right") - 1
        return np.where(np.append(self.end, 0)[name] > token, np.append(self.type, NAME)[name], NAME)


def find_names(tokens: Tokens, words: Words) -> Names:
    return Names(*np.ascontiguousarray(_find_names(words.flags, words.label, tokens.begins_entity).T))


@compiled()
def _find_names(flags: np.ndarray, label: np.ndarray, begins: np.ndarray) -> np.ndarray:
    count, found = 0, np.empty((len(flags), 3), np.int32)
    first = 0
    while first < len(flags):
        if not _can_start(flags, label, begins, first):
            first += 1
            continue
        reach, kind = _extend(flags, label, begins, first)
        end = reach
        while end > first + 1 and _is_filler(flags[end - 1]):
            end -= 1
        capitalised = kind in (DATE, NUMBER)
        for token in range(first, end):
            capitalised |= flags[token] & CAPITAL > 0
        if capitalised and end - first <= MAX_NAME_TOKENS:
            is_company = end - first > 1 and flags[end - 1] & LEGAL
            found[count, 0], found[count, 1], found[count, 2] = first, end, ORG if is_company else kind
            count += 1
        first = reach
    return found[:count]


@subroutine()
def _can_start(flags: np.ndarray, label: np.ndarray, begins: np.ndarray, token: int) -> bool:
    if flags[token] & (MARK | POSSESSIVE):
        return False
    is_article = flags[token] & STOP and not flags[token] & (UPPER | PROPER) and label[token] != NUMBER
    if is_article:
        # "The" opens "The Hague" only if NER goes on, and if its capital is not just the sentence's.
        alone = token + 1 == len(flags) or begins[token + 1] or label[token + 1] != label[token]
        if alone or flags[token] & (CAPITAL | OPENING) != CAPITAL:
            return False
    return label[token] != NO_ENTITY or _is_proper(flags, token)


@subroutine()
def _extend(flags: np.ndarray, label: np.ndarray, begins: np.ndarray, first: int) -> tuple[int, int]:
    """The end and the type of the name that starts here: as far as NER goes, and on while the proper nouns do."""
    kind, end = NAME if label[first] == NO_ENTITY else label[first], first + 1
    while end < len(flags) and not flags[end] & (OPENING | BREAK):
        is_value = kind in (DATE, NUMBER)
        ner_goes_on = label[end] != NO_ENTITY and label[end] == label[end - 1] and not begins[end]
        if ner_goes_on and (is_value or not flags[end] & COMMA):
            end += 1
            continue
        if is_value or flags[end - 1] & (MARK | POSSESSIVE):
            break

        by_particle = flags[end] & (PARTICLE | GLUE) > 0  # "Ann van Lee"
        by_of = flags[end] & OF > 0 and kind in (ORG, NAME) and label[end - 1] != PERSON  # "First Bank of Leeds"
        following = end + 1 if by_particle or by_of else end
        if following == len(flags) or flags[following] & OPENING:
            break
        if flags[end] & COMMA and end + 1 < len(flags) and flags[end + 1] & (LEGAL | JUNIOR):  # "Acme, Inc."
            following = end + 1
        elif not _is_proper(flags, following) or label[following] in (DATE, NUMBER):
            break

        if label[following] == PERSON and kind != PERSON and not by_particle:
            if by_of or end - first > 1 or not flags[first] & FORENAME:
                break  # a title or an employer, then the person
            kind = PERSON
        if flags[end] & OF and kind == NAME and end - first == 1:
            break  # an office, then its organisation
        if label[following] != NO_ENTITY and kind != PERSON and not flags[end] & OF:
            kind = label[following] if label[following] in (kind, ORG) else NAME
        elif kind in (PLACE, GROUP):
            kind = NAME
        end = following + 1
    return end, kind


@subroutine()
def _is_proper(flags: np.ndarray, token: int) -> bool:
    return token < len(flags) and flags[token] & (CAPITAL | PROPER | MARK) == CAPITAL | PROPER


@subroutine()
def _is_filler(flags: int) -> bool:
    """Punctuation, 's or a stop word in lower case: no name ends with one."""
    return flags & (MARK | POSSESSIVE) > 0 or flags & (STOP | CAPITAL) == STOP
