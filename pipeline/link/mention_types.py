"""Settle the type of each span: the KB's for a known name, and else NER's, unless the name's features overrule it."""

import numpy as np
from scipy.special import softmax

from pipeline.data.arrays import find
from pipeline.data.mentions import FITS, NAMED
from pipeline.data.tokens import Tokens
from pipeline.link.lexicon import GROUP, MAIN_TYPES, NAME, ORG, PERSON, PLACE, THING, UPPER, Lexicon
from pipeline.link.span_table import Spans
from pipeline.link.type_features import FIRST_WORD, span_features, type_odds
from pipeline.link.words import ADJECTIVE, COMMON, FORENAME, LEGAL, Words

_TEMPERATURE = 1.5  # naive Bayes is too sure of itself
# The log odds that the features must reach to overrule each source of a type.
_NER_ODDS, _ONE_WORD_NER_ODDS = 2.0, 1.0
_KB_ODDS, _ONE_WORD_KB_ODDS = 10.0, 2.5
_NAME_ODDS, _THING_ODDS = 1.0, 3.0
_FORENAME_ODDS = 2.0  # that a listed forename adds for a person, unless the name ends in a common word
# The chance that a span has one of the main types after all: a THING, and a noun that NER calls a GROUP.
_THING_CHANCE, _GROUP_CHANCE = 0.5, 0.3


def settle_types(spans: Spans, tokens: Tokens, words: Words, lexicon: Lexicon) -> Spans:
    """The spans with `type` and the columns of FITS, less those that are ordinary words."""
    first, end, ner, row, marked = (spans[column] for column in ("first", "end", "ner", "row", "marked"))
    one_word = end - first == 1

    def ends_in(flag: int) -> np.ndarray:
        return words.flags[end - 1] & flag > 0

    features = span_features(tokens, words.key, first, end)
    features[one_word & ~ends_in(FORENAME), FIRST_WORD] = 0
    odds = type_odds(lexicon, features)
    odds += _for_type(ner, np.where(one_word, _ONE_WORD_NER_ODDS, _NER_ODDS))
    forenames = lexicon.male_names, lexicon.female_names
    has_forename = np.any([find(names, words.key[first]) >= 0 for names in forenames], axis=0)
    odds[has_forename & ~one_word & ~ends_in(COMMON), PERSON] += _FORENAME_ODDS
    guessed = _guess(ner, odds)
    guessed[ends_in(LEGAL) & ~one_word & (ner <= NAME)] = ORG

    spelled = _at(lexicon.entity, row, -1)
    kb_type = _at(lexicon.entity_type, np.where(spans["entity"] >= 0, spans["entity"], spelled), NAME)
    # "French", as an alias of France.
    is_alias = _at(lexicon.is_alias, row, False)
    demonym = ((ner == GROUP) | ends_in(ADJECTIVE)) & is_alias & np.isin(kb_type, (PLACE, ORG))
    lone_word = one_word & ~marked & ~demonym

    # One word easily names someone else: a bare forename, or a person who is named like a town.
    bare_forename = ends_in(FORENAME) & lexicon.people_have_surnames
    lead_of_person = odds[:, PERSON] - odds[np.arange(len(odds)), np.minimum(kb_type, PLACE)]
    other_person = np.where(kb_type == PERSON, bare_forename, lead_of_person > _ONE_WORD_KB_ODDS)
    namesake = lone_word & (kb_type < MAIN_TYPES) & other_person

    # "Council" or "Science": a common word with a capital, which nothing else shows to be a name.
    common = (spans["form"] == NAMED) & ends_in(COMMON) & ~ends_in(UPPER) & (kb_type <= NAME)
    vouched_for = (ner == GROUP) | (ner > NAME) | (guessed == PERSON) | ((row >= 0) & (ner == kb_type))
    ordinary = lone_word & common & ~vouched_for & ~spans["is_title"]

    types = np.select([demonym, namesake, kb_type != NAME], [GROUP, PERSON, kb_type], guessed)
    odds += _for_type(kb_type, np.where(one_word, _ONE_WORD_KB_ODDS, _KB_ODDS) * ~namesake)
    group_noun = one_word & (types == GROUP) & ~demonym & ~ends_in(ADJECTIVE)
    cases = [(types < MAIN_TYPES) | (types == NAME), types == THING, group_noun]
    fits = softmax(odds / _TEMPERATURE, axis=1) * np.select(cases, [1, _THING_CHANCE, _GROUP_CHANCE])[:, None]
    settled = spans.assign(type=types, row=np.where(namesake, -1, row), **dict(zip(FITS, fits.T, strict=True)))
    return settled.take(~ordinary)


def _at(column: np.ndarray, rows: np.ndarray, otherwise: int) -> np.ndarray:
    """A row of -1 gives `otherwise`."""
    found = np.full(len(rows), otherwise, column.dtype)
    found[rows >= 0] = column[rows[rows >= 0]]
    return found


def _for_type(types: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """A row for each span, with its odds in the column of its type if that is a main one."""
    return odds[:, None] * (types[:, None] == np.arange(MAIN_TYPES))


def _guess(ner: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """The likeliest main type if it leads the next by enough, and else NER's type."""
    lead = odds.max(axis=1) - np.median(odds, axis=1)
    needed = np.select([ner < MAIN_TYPES, ner == NAME, ner == THING], [0, _NAME_ODDS, _THING_ODDS], np.inf)
    return np.where(lead >= needed, odds.argmax(axis=1), ner)
