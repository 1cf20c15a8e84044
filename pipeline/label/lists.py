"""Find the names that stand in a list, as in "Ann, Bo and Cy" or "Bergen, Norway"."""

import numpy as np

from pipeline.data.mentions import NAMED, PRONOUN
from pipeline.data.shard import Shard

_LIST_WORDS = {",", "and", "&", "or", "the", "(", ")", "-lrb-", "-rrb-", '"', "“", "”", "/"}
_LIST_GAP = 3  # tokens
_ALIKE = 0.25  # the chance that two neighbours in a list have one type


def find_lists(shard: Shard) -> np.ndarray:
    """A number for each mention, which names of a kind share if only commas, brackets or "and" part them."""
    mentions, fits = shard.mentions, shard.type_fits
    other_words = np.append(0, np.cumsum(~shard.tokens.lower.isin(_LIST_WORDS)))
    # Each of these compares a mention with the one before.
    gap = mentions.first[1:] - mentions.end[:-1]
    adjacent = (other_words[mentions.first[1:]] == other_words[mentions.end[:-1]]) & (gap >= 0) & (gap <= _LIST_GAP)
    alike = (fits[1:] * fits[:-1]).sum(axis=1) > _ALIKE
    listable = (mentions.form[1:] == NAMED) & np.isin(mentions.form[:-1], (NAMED, PRONOUN))
    joined = adjacent & alike & listable & (shard.sentence[1:] == shard.sentence[:-1])
    return np.cumsum(np.append(False, ~joined))[: len(mentions)]
