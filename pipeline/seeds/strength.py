"""How strongly each cue signals the relation, with both of the paper's biases (section 5) taken out."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import sparse

from pipeline.seeds.contrast import BACKGROUND, NEGATIVE, POSITIVE, Contrast

MAX_CUES = 300
_STEP_DECAY = 0.6  # for each step beyond one to each argument
_IN_NAME, _LINK = 0.3, 0.5
_OWN_BAG = 0.05  # what is left of the bag in which a cue is commonest
_BACKGROUND = 0.6
_PRIOR_SENTENCES = 2
_WEAK, _WEAKEST = 0.1, 0.02
_ROUNDS = 3
_RATE, _COUNT = 0.003, 1.3


def trust(in_name: np.ndarray, is_link: np.ndarray) -> np.ndarray:
    """A word in a name, or a bare link, says less than a word of its own."""
    return np.select([in_name, is_link], [_IN_NAME, _LINK], 1.0)


def cue_strengths(contrast: Contrast) -> pd.Series:
    """From 0 to 1, by sorted key: (r − b) / (r + k), times the share of the cue's sentences that are positive.

    r is the cue's rate near the pair, averaged over the positive bags but for the one where it is highest, so a word
    that is peculiar to one bag counts for little (Type II). b is its rate for any pair of the same types (Type I).
    k is the rate that chance can give. In each round a sentence's strongest cue takes the credit from its others.
    """
    pairs, cues = contrast.pairs, contrast.cues
    near = _STEP_DECAY ** np.maximum(cues["steps"] - 2, 0) * trust(*cues[["in_name", "is_link"]].to_numpy().T)
    nearest = near.groupby([cues["pair"], cues["key"]]).max()
    pair, near = nearest.index.get_level_values(0).to_numpy(), nearest.to_numpy()
    column, keys = pd.factorize(nearest.index.get_level_values(1), sort=True)
    kind, fit = pairs["kind"].to_numpy(), pairs["fit"].to_numpy()

    def total(weights: np.ndarray) -> np.ndarray:
        return np.bincount(column, weights[pair] * near, len(keys))

    typical = (kind == BACKGROUND) * fit**2
    background = total(typical) / (typical.sum() + _PRIOR_SENTENCES)
    precision = total(kind == POSITIVE) / np.maximum(total(kind == POSITIVE) + total(kind == NEGATIVE), 1e-9)

    own = kind[pair] == POSITIVE
    bag, column, pair, near = pairs["bag"].to_numpy(), column[own], pair[own], near[own]
    sizes = np.bincount(bag[kind == POSITIVE], minlength=bag.max() + 1)
    if not own.any():
        return pd.Series(np.zeros(0), keys[:0])
    shares = sizes / (sizes + _PRIOR_SENTENCES)
    chance, credit = _RATE + _COUNT / sizes.sum(), near
    for _ in range(_ROUNDS):
        cells = credit / (sizes + _PRIOR_SENTENCES)[bag[pair]], (bag[pair], column)
        rates = sparse.csc_array(cells, (len(sizes), len(keys)))
        rate = rates.sum(axis=0) - (1 - _OWN_BAG) * rates.max(axis=0).toarray()
        rate /= shares.sum() - (1 - _OWN_BAG) * shares.max()
        strength = np.maximum(rate - _BACKGROUND * background, 0) / (rate + chance) * precision
        claim = pd.Series(strength[column] * near + _WEAK)
        credit = near * (claim / claim.groupby(pair).transform("max")).to_numpy()
    strengths = pd.Series(strength / max(strength.max(), 0.5), keys)
    return strengths[strengths >= _WEAKEST].nlargest(MAX_CUES).sort_index()
