"""A first look at a sample of the corpus, from which the lexicon learns types."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pipeline.data.arrays import find
from pipeline.data.tokens import Tokens
from pipeline.link.dictionary import match_dictionary
from pipeline.link.keys import span_keys
from pipeline.link.lexicon import CAPITAL, GROUP, MAIN_TYPES, NAME, NER_TYPES, PERSON, Lexicon
from pipeline.link.names import Names
from pipeline.link.type_features import FIRST_WORD, GOVERNOR, LAST_WORD, span_features
from pipeline.link.whole_names import find_whole_names
from pipeline.link.words import OPENING, Words, describe_words

SURVEY_SHARDS = 100  # some 20 million characters
LOWER_CASE = len(NER_TYPES)  # the vote of a match that is written in lower case
_LOWER_CASE_WEIGHT = 5  # a word is common if more than one in six of its uses is in lower case


class Survey(NamedTuple):
    votes: np.ndarray  # (entity, NER type or LOWER_CASE) for each dictionary match
    features: np.ndarray  # see `type_features`
    feature_types: np.ndarray  # the type of the name that each feature came with
    words: np.ndarray
    lower_case_lead: np.ndarray  # positive for a word that is often written in lower case

    @classmethod
    def of(cls, tokens: Tokens, lexicon: Lexicon) -> Survey:
        words = describe_words(tokens, lexicon)
        names = find_whole_names(tokens, words)
        return cls(_votes(tokens, words, names, lexicon), *_typed_features(tokens, words, names), *_cases(words))

    @classmethod
    def join(cls, parts: Sequence[Survey]) -> Survey:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def _votes(tokens: Tokens, words: Words, names: Names, lexicon: Lexicon) -> np.ndarray:
    matches = match_dictionary(tokens, words, names, lexicon, any_case=True)
    name = find(names.first, matches.first)
    vote = np.append(names.type, NAME)[name]
    vote[~words.has(CAPITAL)[matches.first] & (name < 0)] = LOWER_CASE
    demonym = (vote == GROUP) & lexicon.is_alias[matches.row]
    capital_says_nothing = (vote == NAME) & words.has(OPENING)[matches.first]
    return np.column_stack([lexicon.entity[matches.row], vote])[~demonym & ~capital_says_nothing]


def _typed_features(tokens: Tokens, words: Words, names: Names) -> tuple[np.ndarray, np.ndarray]:
    first, end, kind = (column[names.type < MAIN_TYPES] for column in names)
    features = span_features(tokens, words.key, first, end)
    # A name's own words count once, and only if it has several.
    repeated = pd.Series(span_keys(words.key, words.power, first, end)).duplicated().to_numpy()
    features[repeated | (end - first == 1), FIRST_WORD : LAST_WORD + 1] = 0
    # What "he" and "she" do is what people do.
    pronouns = np.flatnonzero(tokens.lower.isin({"he", "she", "him", "his", "her"}))
    personal = span_features(tokens, words.key, pronouns, pronouns + 1)[:, GOVERNOR]
    types = np.concatenate([np.repeat(kind, features.shape[1]), np.full(len(personal), PERSON)])
    return np.append(features.ravel(), personal), types


def _cases(words: Words) -> tuple[np.ndarray, np.ndarray]:
    inner = ~words.has(OPENING) & (words.key > 0)
    lead = pd.Series(np.where(words.has(CAPITAL)[inner], -1, _LOWER_CASE_WEIGHT)).groupby(words.key[inner]).sum()
    return lead.index.to_numpy(), lead.to_numpy()
