"""What name finding knows of each token: its key, its NER type and a set of flags."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pipeline.data.arrays import find
from pipeline.data.tokens import Tokens
from pipeline.link.cores import LEGAL_FORMS
from pipeline.link.keys import name_keys
from pipeline.link.lexicon import CAPITAL, DATE, GROUP, NUMBER, ORG, PERSON, PLACE, THING, UPPER, Lexicon
from pipeline.link.type_features import FIRST_WORD, type_odds, word_features

# The flags, after the lexicon's CAPITAL (it has one) and UPPER (it is all capitals).
PROPER = 1 << 2  # a proper noun
MARK = 1 << 3  # punctuation
STOP = 1 << 4  # a stop word
POSSESSIVE = 1 << 5  # 's
PARTICLE = 1 << 6  # joins the parts of a name: "van", "de", "&"
OF = 1 << 7
GLUE = 1 << 8  # a hyphen with no space before it
COMMA = 1 << 9
BREAK = 1 << 10  # punctuation that no name runs across
ADJECTIVE = 1 << 11
LEGAL = 1 << 12  # a company's legal form: "Inc.", "GmbH"
OPENING = 1 << 13  # the first of its sentence, where a capital says nothing
COMMON = 1 << 14  # the corpus often writes it in lower case
FORENAME = 1 << 15
JUNIOR = 1 << 16  # "Jr." or "Sr."

DIGIT = 1 << 17  # it starts with one
NO_ENTITY = -1
HONORIFICS = {"mr.", "mrs.", "ms.", "dr.", "mr", "mrs", "ms", "dr", "miss", "sir", "prof.", "dame", "rev."}
_LABELS = {
    **dict.fromkeys(("PERSON", "PER", "PRS", "PS", "persName"), PERSON),
    **dict.fromkeys(("ORG", "ORGANIZATION", "OG", "orgName"), ORG),
    **dict.fromkeys(("GPE", "LOC", "FAC", "GPE_LOC", "LC", "placeName", "geogName"), PLACE),
    **dict.fromkeys(("NORP", "LANGUAGE"), GROUP),
    **dict.fromkeys(("DATE", "TIME"), DATE),
    **dict.fromkeys(("CARDINAL", "ORDINAL", "MONEY", "PERCENT", "QUANTITY"), NUMBER),
    "": NO_ENTITY,
}
_PARTICLES = {"de", "del", "della", "der", "den", "des", "di", "da", "du", "la", "le", "van", "von", "y", "al", "bin"}
_LEGAL_FORMS = LEGAL_FORMS.keys() - {"company", "corporation", "ab", "asa", "oy", "kk"}  # those are also other words
_BREAKS = {"(", "[", "<", ">", ";", ":", "-LRB-", "-RRB-", "--", "—"}
_FORENAME_ODDS = 0.5  # the log odds of a person, for a name that starts with the word


class Words(NamedTuple):
    """One row a token."""

    key: np.ndarray  # with `power`, as `name_keys` gives them
    power: np.ndarray
    flags: np.ndarray
    label: np.ndarray  # the type that NER gave it, or NO_ENTITY

    def has(self, flags: int) -> np.ndarray:
        """Which tokens have any of these flags."""
        return self.flags & flags > 0


def describe_words(tokens: Tokens, lexicon: Lexicon) -> Words:
    # First for each distinct word.
    key, power = name_keys(tokens.word.values)
    flags = np.array([_spelling_flags(word) for word in tokens.word.values], np.int32)
    honorific = np.fromiter(map(HONORIFICS.__contains__, tokens.lower.values), bool)
    common = honorific | (find(lexicon.common_words, key) >= 0)
    starts_people = type_odds(lexicon, word_features(key, FIRST_WORD)[:, None])[:, PERSON] > _FORENAME_ODDS
    flags |= COMMON * common | FORENAME * (starts_people & ~common)

    # Then for each token.
    key, power, flags = (column[tokens.word.codes] for column in (key, power, flags))
    flags |= PROPER * tokens.tag.isin({"NNP", "NNPS", "PROPN", "NE"}) | STOP * tokens.stop
    flags |= ADJECTIVE * tokens.tag.isin({"JJ", "ADJ"})
    flags[tokens.sentence_bounds[:-1]] |= OPENING
    nouns_have_capitals = tokens.tag.isin({"NE", "ART"}).any()  # these tags are German's
    if not nouns_have_capitals:
        unexplained_capital = flags & (CAPITAL | COMMON | STOP | ADJECTIVE | OPENING) == CAPITAL
        flags[unexplained_capital] |= PROPER
    spaced = np.append(True, tokens.start[1:] != tokens.end[:-1])[: len(tokens)]
    flags[spaced] &= ~GLUE
    return Words(key, power, flags, tokens.entity.map(lambda label: _LABELS.get(label, THING), np.int16))


@lru_cache(maxsize=2**16)
def _spelling_flags(word: str) -> int:
    lower = word.lower()
    return (
        CAPITAL * (lower != word and word not in _BREAKS)
        | UPPER * word.isupper()
        | MARK * (word in _BREAKS or not any(map(str.isalnum, word)))
        | POSSESSIVE * (lower in ("'s", "’s"))
        | PARTICLE * (word in _PARTICLES or word == "&")
        | DIGIT * word[0].isdigit()
        | OF * (word == "of")
        | GLUE * (word == "-")
        | COMMA * (word == ",")
        | BREAK * (word in _BREAKS)
        | JUNIOR * (lower in ("jr", "jr.", "sr", "sr."))
        | LEGAL * (lower != word and lower.replace(".", "") in _LEGAL_FORMS)
    )
