"""Flags for what each token does in its sentence, as far as paths and denials need it."""

import numpy as np

from pipeline.data.tokens import Tokens

CONJUNCT = 1 << 0
APPOSITION = 1 << 1
NEGATED = 1 << 2  # a "not", "never" or "no" applies to it
SUBJECT = 1 << 3
CONTENT = 1 << 4  # a word of letters, and no stop word
DENYING = 1 << 5  # a word that says that something is not so: "denied", "falsely"
CLAUSE = 1 << 6  # it heads a relative or an adverbial clause
COMPLEMENT = 1 << 7  # it heads what someone says, thinks or tries

_NEGATIONS = {"not", "n't", "n’t", "never", "no", "neither", "nor", "without"}
_NOT_NEGATING = {"only", "just", "until", "long", "longer", "less", "later", "fewer", "."}  # "not only", "No. 1"
_DENYING = {"denied", "deny", "denies", "denying", "failed", "fails", "refused", "refuses", "declined", "unable"}
_DENYING |= {"falsely", "wrongly", "erroneously", "incorrectly", "mistakenly", "untrue", "false"}


def syntax_flags(tokens: Tokens) -> np.ndarray:
    lower, dep = tokens.lower, tokens.dep
    that_clause = dep.isin({"acl"}) & _governs(tokens, lower.isin({"that"}) & dep.isin({"mark"}))
    return (
        CONJUNCT * dep.isin({"conj"})
        | APPOSITION * dep.isin({"appos"})
        | NEGATED * _negated(tokens)
        | SUBJECT * dep.map(lambda label: label.startswith("nsubj"))
        | CONTENT * (~tokens.stop & lower.map(str.isalpha))
        | DENYING * lower.isin(_DENYING)
        | CLAUSE * dep.isin({"relcl", "acl", "acl:relcl", "advcl"})
        | COMPLEMENT * (dep.isin({"ccomp", "xcomp"}) | that_clause)
    ).astype(np.int16)


def _governs(tokens: Tokens, dependants: np.ndarray) -> np.ndarray:
    return np.bincount(tokens.head[dependants], minlength=len(tokens)) > 0


def _negated(tokens: Tokens) -> np.ndarray:
    lower, dep, head = tokens.lower, tokens.dep, tokens.head
    negation = lower.isin(_NEGATIONS) & ~np.roll(lower.isin(_NOT_NEGATING), -1)
    preposition = dep.isin({"prep"})

    # A negation applies to its governor. But in "Oslo, not Lyon" the parser hangs "not" on Oslo.
    target = head.copy()
    alternatives = np.append(np.flatnonzero(dep.isin({"appos", "conj"})), len(tokens) - 1)
    after_comma = np.roll(lower.isin({","}), 1)
    for word in np.flatnonzero(negation & lower.isin({"not"}) & after_comma & (head < np.arange(len(tokens)))):
        following = alternatives[np.searchsorted(alternatives[:-1], word)]
        target[word] = following if head[following] == head[word] else head[word]

    negated = negation & preposition  # "without" lies on the path itself
    denying_adverb = lower.isin(_DENYING) & dep.isin({"advmod"})
    negated[target[(negation & ~preposition) | denying_adverb]] = True
    negated[head[lower.isin({"until"}) & preposition]] = False  # "did not join it until 1998"
    negated_list = negated & _governs(tokens, lower.isin({"or", "nor"}))  # "did not buy or sell"
    return negated | (dep.isin({"conj"}) & negated_list[head])
