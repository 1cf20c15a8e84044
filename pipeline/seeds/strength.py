"""How strongly each cue signals the relation, with both of the paper's biases (section 5) taken out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from pipeline.seeds.contrast import BACKGROUND, NEGATIVE, POSITIVE, Contrast


@dataclass(eq=False)
class CueStrength:
    """A cue's strength is (r − b) / (r + k), times the share of its sentences that are positive.

    r is the cue's rate near the pair, averaged over the positive bags but for the one where it is highest, so a word
    that is peculiar to one bag counts for little (Type II). b is its rate for any pair of the same types (Type I).
    k is the rate that chance can give.

    max_cues, min_strength: which cues are kept.
    step_decay: multiplies an occurrence for each step beyond one to each argument.
    name_trust, link_trust: multiply a word in a name and a bare link, which say less than a word of its own.
    own_bag: what is left of the bag in which a cue is commonest.
    background: multiplies b.
    prior_sentences: are added to the size of each bag.
    chance_rate, chance_count: k is the first, plus the second over the number of sentences.
    rounds: in each, a sentence's strongest cue takes the credit from its others.
    min_claim: what a cue with no strength still claims of that credit.
    """

    max_cues: int = 300
    min_strength: float = 0.02
    step_decay: float = 0.6
    name_trust: float = 0.3
    link_trust: float = 0.5
    own_bag: float = 0.05
    background: float = 0.6
    prior_sentences: float = 2.0
    chance_rate: float = 0.003
    chance_count: float = 1.3
    rounds: int = 3
    min_claim: float = 0.1

    def trust(self, in_name: np.ndarray, is_link: np.ndarray) -> np.ndarray:
        return np.select([in_name, is_link], [self.name_trust, self.link_trust], 1.0)

    def cue_strengths(self, contrast: Contrast) -> pd.Series:
        """From 0 to 1, by sorted key."""
        pairs, cues = contrast.pairs, contrast.cues
        near = self.step_decay ** np.maximum(cues["steps"] - 2, 0) * self.trust(
            *cues[["in_name", "is_link"]].to_numpy().T
        )
        nearest = near.groupby([cues["pair"], cues["key"]]).max()
        pair, near = nearest.index.get_level_values(0).to_numpy(), nearest.to_numpy()
        column, keys = pd.factorize(nearest.index.get_level_values(1), sort=True)
        kind, fit = pairs["kind"].to_numpy(), pairs["fit"].to_numpy()

        def total(weights: np.ndarray) -> np.ndarray:
            return np.bincount(column, weights[pair] * near, len(keys))

        typical = (kind == BACKGROUND) * fit**2
        background = total(typical) / (typical.sum() + self.prior_sentences)
        precision = total(kind == POSITIVE) / np.maximum(total(kind == POSITIVE) + total(kind == NEGATIVE), 1e-9)

        own = kind[pair] == POSITIVE
        bag, column, pair, near = pairs["bag"].to_numpy(), column[own], pair[own], near[own]
        sizes = np.bincount(bag[kind == POSITIVE], minlength=bag.max() + 1)
        if not own.any():
            return pd.Series(np.zeros(0), keys[:0])
        shares = sizes / (sizes + self.prior_sentences)
        chance, credit = self.chance_rate + self.chance_count / sizes.sum(), near
        for _ in range(self.rounds):
            cells = credit / (sizes + self.prior_sentences)[bag[pair]], (bag[pair], column)
            rates = sparse.csc_array(cells, (len(sizes), len(keys)))
            rate = rates.sum(axis=0) - (1 - self.own_bag) * rates.max(axis=0).toarray()
            rate /= shares.sum() - (1 - self.own_bag) * shares.max()
            strength = np.maximum(rate - self.background * background, 0) / (rate + chance) * precision
            claim = pd.Series(strength[column] * near + self.min_claim)
            credit = near * (claim / claim.groupby(pair).transform("max")).to_numpy()
        strengths = pd.Series(strength / max(strength.max(), 0.5), keys)
        return strengths[strengths >= self.min_strength].nlargest(self.max_cues).sort_index()
