"""Find the KB's names in the tokens, and keep those that can be trusted to be mentions."""

import numpy as np

from pipeline.data.arrays import ranges
from pipeline.data.tokens import Tokens
from pipeline.link.lexicon import CAPITAL, DATE, NAME, NUMBER, ORG, PERSON, PLACE, UPPER, Lexicon
from pipeline.link.names import MAX_NAME_TOKENS, Names
from pipeline.link.spellings import Matches, count_in, longest_from_left
from pipeline.link.words import (
    ADJECTIVE,
    COMMA,
    DIGIT,
    NO_ENTITY,
    OF,
    OPENING,
    PARTICLE,
    POSSESSIVE,
    PROPER,
    STOP,
    Words,
)


def match_dictionary(tokens: Tokens, words: Words, names: Names, lexicon: Lexicon, any_case: bool = False) -> Matches:
    """The longest trusted matches, from left to right. `any_case` trusts those in lower case too."""
    matches = lexicon.index.match(words.key, words.power, tokens.sentence, MAX_NAME_TOKENS)
    kind = lexicon.entity_type[lexicon.entity[matches.row]]
    # Dates, numbers and the KB's own types, such as chemicals, are not written like proper names.
    must_be_proper = (kind <= NAME) & (kind != DATE) & (kind != NUMBER)
    if any_case:
        must_be_proper &= _count(words, matches, CAPITAL) > 0
    is_proper = _looks_proper(words, matches) & ~_is_part_of_name(words, names, matches, kind)
    trusted = _has_right_case(words, matches, lexicon) & (is_proper | ~must_be_proper)
    matches, kind = matches.take(trusted), kind[trusted]

    # A place ends at its comma: in "Lyon, France", France is a mention too.
    commas = np.append(np.flatnonzero(words.has(COMMA)), len(tokens))
    next_comma = commas[np.searchsorted(commas, matches.first)]
    matches = matches._replace(end=np.where(kind == PLACE, np.minimum(next_comma, matches.end), matches.end))
    return matches.take(longest_from_left(matches.first, matches.end))


def _count(words: Words, matches: Matches, flags: int) -> np.ndarray:
    """How many of each match's words have any of these flags."""
    return count_in(words.has(flags) & (words.key != 0), matches.first, matches.end)


def _has_right_case(words: Words, matches: Matches, lexicon: Lexicon) -> np.ndarray:
    """A very short spelling needs its capitals. Stop words alone are a name only as "US" is: NER's, in capitals."""
    length, needed = count_in(words.key != 0, matches.first, matches.end), lexicon.case[matches.row]
    capitals, uppers = _count(words, matches, CAPITAL), _count(words, matches, UPPER)
    as_spelled = np.select([needed == UPPER, needed == CAPITAL], [uppers > 0, capitals > 0], True)
    only_stop_words = _count(words, matches, STOP) == length
    is_acronym = (uppers == length) & (words.label[matches.first] != NO_ENTITY)
    return as_spelled & (is_acronym | ~only_stop_words)


def _looks_proper(words: Words, matches: Matches) -> np.ndarray:
    first, last = matches.first, matches.end - 1
    capital, unlabelled = words.has(CAPITAL), words.label == NO_ENTITY
    # "Reading is fun": only the start of the sentence gives the word its capital.
    ordinary_word = (first == last) & (words.has(OPENING) & unlabelled & ~words.has(PROPER | ADJECTIVE))[first]
    # "The band played", though the KB has The Band.
    ordinary_phrase = words.has(STOP | OPENING)[first] & ~capital[last] & unlabelled[last]
    opens_with_number = words.has(DIGIT)[first] & capital[last]  # "3 Rivers Foods"
    return (capital[first] | opens_with_number) & ~ordinary_word & ~ordinary_phrase


def _is_part_of_name(words: Words, names: Names, matches: Matches, kind: np.ndarray) -> np.ndarray:
    """Whether a name runs on before or after the match, as "York" is no mention in "York University"."""
    continues_name = np.zeros(len(words.key) + 1, bool)
    if (words.label != NO_ENTITY).any():  # without NER, runs of proper nouns are too rough to overrule the KB
        continues_name[ranges(names.first + 1, names.end - names.first - 1)] = True
    first, end = matches.first, matches.end
    after_title = (kind == PERSON) & (end - first > 1) & ~words.has(PARTICLE | OF)[first - 1]  # "Mayor Ann Lee"
    ends_clearly = (kind != ORG) & np.append(words.has(COMMA | POSSESSIVE), False)[end]  # "Ann Lee's Bakery"
    return (continues_name[first] & ~after_title) | (continues_name[end] & ~ends_clearly)
