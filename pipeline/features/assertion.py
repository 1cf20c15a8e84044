"""Whether a sentence asserts what it says of a pair, or denies it, hedges it or says it of someone else."""

import numpy as np
import pandas as pd

from pipeline.data.candidates import Candidates
from pipeline.features.denials import denied
from pipeline.features.featuriser import shard_symbols
from pipeline.features.hedges import describe_paths, hedged_words
from pipeline.link.lexicon import PERSON
from pipeline.link.people import relatives


def is_denied(candidates: Candidates) -> np.ndarray:
    """Whether the sentence denies the fact, or says it of someone else."""
    text, _ = shard_symbols(candidates.shard)
    ends = _ends(candidates)
    return denied(text.head, text.flags, text.mention, *ends) | _said_of_relative(candidates)


def describe_syntax(candidates: Candidates) -> pd.DataFrame:
    """For each candidate: the `steps` of its path, and whether its sentence has `denied` or only `hedged` it."""
    text, _ = shard_symbols(candidates.shard)
    ends = _ends(candidates)
    steps, hedged = describe_paths(text.head, text.flags, text.mention, hedged_words(candidates.shard.tokens), *ends)
    return pd.DataFrame({"steps": steps, "denied": is_denied(candidates), "hedged": hedged})


def _ends(candidates: Candidates) -> tuple[np.ndarray, np.ndarray]:
    """The tokens whose path counts. Across sentences, it runs from the later mention to its own sentence's root."""
    tokens, ends = candidates.shard.tokens, candidates.shard.mentions.root[candidates.pairs]
    if (across := candidates.is_across).any():
        roots, later = np.flatnonzero(tokens.head == np.arange(len(tokens))), ends[across].max(axis=1)
        root = roots[np.searchsorted(tokens.sentence[roots], tokens.sentence[later])]
        ends[across] = np.column_stack([root, later])
    return ends[:, 0].copy(), ends[:, 1].copy()


def _said_of_relative(candidates: Candidates) -> np.ndarray:
    """The sentence "His sister sang in Oslo" says nothing of him and Oslo. But in "His sister is Ann", Ann is his."""
    tokens, mentions = candidates.shard.tokens, candidates.shard.mentions
    has_relative = tokens.dep.isin({"poss"})[mentions.root] & relatives(tokens)[tokens.head[mentions.root]]
    is_person = mentions.type == PERSON
    return (has_relative[candidates.pairs] & ~is_person[candidates.pairs[:, ::-1]]).any(axis=1) & ~candidates.marked
