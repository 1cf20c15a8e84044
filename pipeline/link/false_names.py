"""Spot the words that NER takes for names, though they name nothing."""

import re
from functools import lru_cache

import numpy as np

from pipeline.data.tokens import Tokens
from pipeline.link.lexicon import CAPITAL
from pipeline.link.span_table import Spans
from pipeline.link.words import BREAK, HONORIFICS, JUNIOR, LEGAL, MARK, NO_ENTITY, OPENING, Words

# Without its points, "M.S." may well be a firm or a place, so only the unmistakable ones may lack them.
_DEGREE = re.compile(
    r"""(?: (?:Ph|Ed|Sc|LL)\.?\ ?D | [DM]\.?\ ?Phil | [BMD]\.?\ ?(?:Sc|Eng|Litt) | LL\.?\ ?[BM] | M\.?B\.?A
          | [BM]\.\ ?(?:F\.\ ?)?[AS] | [MJ]\.\ ?D
          | (?:Bachelor|Master|Doctor)(?:\ ?['’]s|\ of\ (?:Fine\ )?(?:Arts|Science|Laws|Philosophy|Medicine))
        ) s?\.?""",
    re.VERBOSE,
)
_LONGEST_DEGREE = 4  # tokens
_QUOTES = {'"', "“", "”"}


def without_degrees(tokens: Tokens, words: Words) -> Words:
    """With each degree made a mark that no name runs across, for NER takes "Ph.D. at Leeds University" for one."""
    is_degree = np.zeros(len(tokens), bool)
    # Before a name, as in "M.S. Rao", the letters are initials.
    is_name_word = np.append(words.has(CAPITAL) & ~words.has(OPENING), False)
    for first in np.flatnonzero(tokens.word.map(_may_open_degree)).tolist():
        for end in range(min(first + _LONGEST_DEGREE, len(tokens)), first, -1):
            text = " ".join(tokens.word[token] for token in range(first, end))
            if _DEGREE.fullmatch(text.replace(" .", ".")):
                is_degree[first:end] |= not is_name_word[end]
                break
    flags, label = words.flags.copy(), words.label.copy()
    flags[is_degree] |= MARK | BREAK
    label[is_degree] = NO_ENTITY
    return words._replace(flags=flags, label=label)


@lru_cache(maxsize=2**16)
def _may_open_degree(word: str) -> bool:
    return bool(_DEGREE.fullmatch(word)) or word.rstrip(".") in ("Ph", "LL", "B", "M", "Bachelor", "Master", "Doctor")


def names_nothing(spans: Spans, tokens: Tokens, words: Words) -> np.ndarray:
    """What only goes with a name ("Dr.", "Jr.", "Inc."), and runs that start inside quotes and end outside."""
    first, end = spans["first"], spans["end"]
    is_affix = tokens.lower.isin(HONORIFICS) | words.has(JUNIOR | LEGAL)
    is_acronym = tokens.word.map(lambda word: word.isupper() and word.isalpha())  # "MS" and "SA" may be names
    lone_affix = (end - first == 1) & (is_affix & ~is_acronym)[first]
    return lone_affix | _leave_quotes(first, end, tokens)


def _leave_quotes(first: np.ndarray, end: np.ndarray, tokens: Tokens) -> np.ndarray:
    """Whether a span's first quote closes one, as in `Ace" Lee` of `Tom "Ace" Lee`. It then clings to the last word."""
    quotes = np.flatnonzero(tokens.word.isin(_QUOTES))
    quote = np.append(quotes, len(tokens))[np.searchsorted(quotes, first)]
    inside = quote < end - 1
    found = np.zeros(len(first), bool)
    at = quote[inside]
    found[inside] = (tokens.start[at] == tokens.end[at - 1]) & (tokens.end[at] < tokens.start[at + 1])
    return found
