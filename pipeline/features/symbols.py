"""A shard as arrays of hashed symbols, and the scratch space in which one candidate's features are spelled out.

A feature is a template and a run of symbols. Feature sets only write runs; `matrix` hashes them, and turns the
same runs back into words when a reason is asked for.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit
from xxhash import xxh3_64_intdigest

from pipeline.annotate.tokens import Strings
from pipeline.label.candidates import Shard
from pipeline.link.mentions import NAMED

MAX_PATH = 12
REACH = 40  # tokens
_STEM = 5
_DIGITS = re.compile(r"\d+")
_NEGATIONS = {"not", "n't", "n’t", "never", "no", "neither", "nor", "without"}
_DOUBTS = {
    "denied",
    "deny",
    "denies",
    "denying",
    "failed",
    "fails",
    "refused",
    "refuses",
    "declined",
    "falsely",
    "wrongly",
}
_DOUBTS |= {"erroneously", "incorrectly", "mistakenly", "unable", "untrue", "false"}
_BRACKETS = {"-lrb-": "(", "-rrb-": ")"}

# Symbols below RESERVED are these, then the numbers that features count with.
MARKERS = ["", "HEAD", "TAIL", "…", "↑", "↓", "*"]
EDGE, HEAD, TAIL, GAP, UP, DOWN, ANY = range(len(MARKERS))
COUNT, RESERVED = len(MARKERS), 1000
CONJUNCT, APPOSITION, NEGATED, SUBJECT, CONTENT, DOUBT, CLAUSE, COMPLEMENT = (1 << bit for bit in range(8))


class Symbols(NamedTuple):
    # One row a token.
    word: np.ndarray
    stem: np.ndarray
    masked: np.ndarray  # the word, or the type of the name that it is in
    masked_stem: np.ndarray
    tag: np.ndarray
    dep: np.ndarray
    head: np.ndarray
    flags: np.ndarray
    mention: np.ndarray  # or -1
    sentence_first: np.ndarray
    sentence_end: np.ndarray
    # One row a mention.
    first: np.ndarray
    end: np.ndarray
    root: np.ndarray
    type: np.ndarray
    form: np.ndarray
    entity: np.ndarray


def _symbol(text: str) -> int:
    return xxh3_64_intdigest(text.encode()) >> 1


@lru_cache(maxsize=2**16)
def _forms(word: str) -> tuple[str, str]:
    """The word as features see it, and its stem."""
    plain = _BRACKETS.get(word.lower()) or _DIGITS.sub("0", word.lower())
    return plain, plain if len(plain) < _STEM else plain[:_STEM] + "-"


def symbolise(shard: Shard) -> tuple[Symbols, dict[int, str]]:
    """The shard's symbols, and the text of each."""
    tokens, mentions = shard.tokens, shard.mentions
    texts = dict(enumerate([*MARKERS, *map(str, range(RESERVED - COUNT))]))

    def hashed(codes: np.ndarray, values: Sequence[str]) -> np.ndarray:
        symbols = list(map(_symbol, values))
        texts.update(zip(symbols, values, strict=True))
        return np.array(symbols, np.int64)[codes]

    forms = list(map(_forms, tokens.word.values))
    word, stem = (hashed(tokens.word.codes, [form[side] for form in forms]) for side in range(2))
    kind = hashed(mentions.type, [name.upper() for name in shard.types])
    lengths = mentions.end - mentions.first
    rows = np.repeat(np.arange(len(mentions), dtype=np.int32), lengths)
    mention = np.full(len(tokens), -1, np.int32)
    mention[np.repeat(mentions.first - lengths.cumsum() + lengths, lengths) + np.arange(len(rows))] = rows
    named = np.append(mentions.form == NAMED, False)[mention]
    dated = tokens.entity.isin({"DATE"}) & (mention < 0)
    mask = np.where(named, np.append(kind, 0)[mention], hashed(np.zeros(1, int), ["DATE"]))
    bounds = tokens.sentence_bounds.astype(np.int32)
    symbols = Symbols(
        word,
        stem,
        np.where(named | dated, mask, word),
        np.where(named | dated, mask, stem),
        hashed(tokens.tag.codes, tokens.tag.values),
        hashed(tokens.dep.codes, [f"‹{dep}›" for dep in tokens.dep.values]),
        tokens.head,
        _flags(tokens.lower, tokens.dep, tokens.head, tokens.stop),
        mention,
        bounds[tokens.sentence],
        bounds[tokens.sentence + 1],
        *(mentions.first, mentions.end, mentions.root, kind, mentions.form, mentions.entity),
    )
    return symbols, texts


def _flags(lower: Strings, dep: Strings, head: np.ndarray, stop: np.ndarray) -> np.ndarray:
    idiom = np.roll(lower.isin({"only", "just", "until", "long", "longer", "less", "later", "fewer"}), -1)
    negation = lower.isin(_NEGATIONS) & ~idiom & ~np.roll(lower.isin({"."}), -1)
    doubt = lower.isin(_DOUBTS)
    governs = dep.isin({"prep"})
    negated = negation & governs
    token, target = np.arange(len(head)), head.copy()
    # In "Oslo, not Lyon" the parser hangs "not" on Oslo.
    appositions = np.append(np.flatnonzero(dep.isin({"appos", "conj"})), len(head) - 1)
    for word in np.flatnonzero(negation & lower.isin({"not"}) & np.roll(lower.isin({","}), 1) & (head < token)):
        following = appositions[np.searchsorted(appositions[:-1], word)]
        target[word] = following if head[following] == head[word] else head[word]
    negated[target[(negation & ~governs) | (doubt & dep.isin({"advmod"}))]] = True
    negated[head[lower.isin({"until"}) & governs]] = False  # "did not join it until 1998"
    negated |= dep.isin({"conj"}) & negated[head] & np.isin(head, head[lower.isin({"or", "nor"})])
    that_clause = dep.isin({"acl"}) & np.isin(token, head[lower.isin({"that"}) & dep.isin({"mark"})])
    return (
        CONJUNCT * dep.isin({"conj"})
        | APPOSITION * dep.isin({"appos"})
        | NEGATED * negated
        | SUBJECT * dep.map(lambda label: label.startswith("nsubj"))
        | CONTENT * (~stop & lower.map(str.isalpha))
        | DOUBT * doubt
        | CLAUSE * dep.isin({"relcl", "acl", "acl:relcl", "advcl"})
        | COMPLEMENT * (dep.isin({"ccomp", "xcomp"}) | that_clause)
    ).astype(np.int16)


# The scratch space is one array: the next free cell, then features as (template, length, symbols...).
SCRATCH = 8192


@njit(cache=True, inline="always")
def begin(out: np.ndarray, template: int) -> int:
    """Start a feature. Returns what `add` needs."""
    at = out[0]
    out[at], out[at + 1], out[0] = template, 0, at + 2
    return at + 1


@njit(cache=True, inline="always")
def add(out: np.ndarray, feature: int, symbol: int) -> None:
    out[out[0]] = symbol
    out[0] += 1
    out[feature] += 1


@njit(cache=True)
def emit(out: np.ndarray, template: int, a: int, b: int = EDGE, c: int = EDGE, d: int = EDGE) -> None:
    at = out[0]
    out[at], out[at + 1], out[0] = template, 4, at + 6
    out[at + 2], out[at + 3], out[at + 4], out[at + 5] = a, b, c, d


@njit(cache=True)
def emit_run(out: np.ndarray, template: int, run: np.ndarray, start: int, end: int, last: int = EDGE) -> None:
    feature = begin(out, template)
    for position in range(start, end):
        add(out, feature, run[position])
    add(out, feature, last)
