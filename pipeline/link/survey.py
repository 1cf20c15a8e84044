"""A first look at a sample of the corpus, from which the lexicon learns types."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from pipeline.annotate.tokens import Tokens
from pipeline.link.clues import GOVERNOR, KINDS, LAST_WORD, find_clues
from pipeline.link.dictionary import match_dictionary
from pipeline.link.keys import find, span_keys
from pipeline.link.lexicon import CAPITAL, GROUP, NAME, NER_TYPES, PERSON, Lexicon
from pipeline.link.names import OPENING, describe, find_names

SURVEY_SHARDS = 40
LOWER_CASE = len(NER_TYPES)


class Survey(NamedTuple):
    votes: np.ndarray  # (entity, NER type or LOWER_CASE) for each dictionary match
    clues: np.ndarray
    kinds: np.ndarray  # the type of the name that each clue came with
    words: np.ndarray
    lower_case_lead: np.ndarray  # positive for a word that is often written in lower case

    @classmethod
    def join(cls, parts: Sequence[Survey]) -> Survey:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def survey_shard(tokens_path: Path, lexicon_path: Path) -> Survey:
    tokens, lexicon = Tokens.load(tokens_path), Lexicon.load(lexicon_path)
    words = describe(tokens, lexicon)
    names = find_names(tokens, words)
    matches = match_dictionary(words, names, lexicon, any_case=True)
    name = find(names.first, matches.first)
    vote = np.append(names.value, NAME)[name]
    flags = words.flags[matches.first]
    vote[(flags & CAPITAL == 0) & (name < 0)] = LOWER_CASE
    telling = ~((vote == GROUP) & lexicon.is_alias[matches.value]) & ~((vote == NAME) & (flags & OPENING > 0))
    votes = np.column_stack([lexicon.entity[matches.value], vote])[telling]

    first, end, kind = (column[names.value < KINDS] for column in names)
    clues = find_clues(tokens, words.key, first, end)
    repeated = pd.Series(span_keys(words.key, words.power, first, end)).duplicated().to_numpy()
    clues[repeated | (end - first == 1), : LAST_WORD + 1] = 0
    pronouns = np.flatnonzero(tokens.lower.isin({"he", "she", "him", "his", "her"}))
    personal = find_clues(tokens, words.key, pronouns, pronouns + 1)[:, GOVERNOR]
    kinds = np.concatenate([np.repeat(kind, clues.shape[1]), np.full(len(personal), PERSON)])

    inner = (words.flags & OPENING == 0) & (words.key > 0)
    lead = pd.Series(np.where(words.flags[inner] & CAPITAL, -1, 5)).groupby(words.key[inner]).sum()
    return Survey(votes, np.append(clues.ravel(), personal), kinds, lead.index.to_numpy(), lead.to_numpy())
