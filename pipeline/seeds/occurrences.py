"""Find the seeds' names in the tokens, whatever NER and the linker made of them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd
from numba import njit

from pipeline.annotate.tokens import Strings, Tokens
from pipeline.label.candidates import Shard
from pipeline.link.clues import roots
from pipeline.link.keys import name_keys
from pipeline.link.lexicon import NAME
from pipeline.link.mentions import FITS, FREE, NAMED, Mentions
from pipeline.seeds.kernel import spread

_LONGEST = 24  # tokens


def find_occurrences(tokens: Tokens, spellings: np.ndarray) -> pd.DataFrame:
    """`first`, `end`, `entity` and `sentence` of the longest matches; a row for each entity that is so spelled.

    A name that has a capital needs one in the text too, unless its sentence is all in lower case.
    """
    key, power = (column[tokens.word.codes] for column in name_keys(tokens.word.values))
    capital = tokens.word.map(lambda word: word != word.lower())
    capital |= (np.bincount(tokens.sentence, capital) == 0)[tokens.sentence]
    rows = _match(key, power, capital, tokens.sentence, *np.ascontiguousarray(spellings.T))
    found = pd.DataFrame(np.array(rows, np.int64).reshape(-1, 3), columns=["first", "end", "entity"])
    return found.assign(sentence=tokens.sentence[found["first"]]).drop_duplicates(ignore_index=True)


@njit(cache=True)
def _match(
    key: np.ndarray,
    power: np.ndarray,
    capital: np.ndarray,
    sentence: np.ndarray,
    names: np.ndarray,
    entity: np.ndarray,
    needs_capital: np.ndarray,
) -> list[int]:
    found, first = [0][:0], 0
    while first < len(key):
        resume, running, has_capital, before = first + 1, np.uint64(0), False, len(found)
        for last in range(first, min(first + _LONGEST, len(key))):
            if key[first] == 0 or sentence[last] != sentence[first]:
                break
            running, has_capital = running * power[last] + key[last], has_capital or capital[last]
            row = np.searchsorted(names, np.int64(running)) if key[last] else len(names)
            while row < len(names) and names[row] == np.int64(running):
                if has_capital or not needs_capital[row]:
                    if last >= resume:
                        del found[before:]
                    found.extend([first, last + 1, entity[row]])
                    resume = last + 1
                row += 1
        first = resume
    return found


def holders(mentions: Mentions, occurrences: pd.DataFrame) -> pd.DataFrame:
    """`occurrence` (its row) and `mention`, wherever the two share a token."""
    first, end = occurrences["first"].to_numpy(), occurrences["end"].to_numpy()
    low = np.searchsorted(np.maximum.accumulate(mentions.end), first, side="right")
    counts = np.maximum(np.searchsorted(mentions.first, end) - low, 0)
    row, mention = np.repeat(np.arange(len(first)), counts), spread(low, counts)
    return pd.DataFrame({"occurrence": row, "mention": mention})[mentions.end[mention] > first[row]]


def with_occurrences(shard: Shard, occurrences: pd.DataFrame) -> tuple[Shard, np.ndarray]:
    """The shard with a mention of the seed's entity at each occurrence, and the rows of those mentions.

    A longer name that holds just one occurrence, as "Acme Inc." does, stands for it. Other mentions give way.
    """
    tokens, mentions, held = shard.tokens, shard.mentions, holders(shard.mentions, occurrences)
    alone = held[~held.duplicated("occurrence", keep=False) & ~held.duplicated("mention", keep=False)]
    first, end = occurrences["first"].to_numpy(np.int32, copy=True), occurrences["end"].to_numpy(np.int32, copy=True)
    row, holder = alone.to_numpy().T
    first[row], end[row] = np.minimum(first[row], mentions.first[holder]), np.maximum(end[row], mentions.end[holder])
    added = {
        "first": first,
        "end": end,
        "root": roots(tokens.head, first, end),
        "start_char": tokens.start[first],
        "end_char": tokens.end[end - 1],
        "entity": occurrences["entity"].to_numpy(),
        **{name: np.full(len(first), value) for name, value in (("form", NAMED), ("role", FREE), ("type", NAME))},
        "whole": np.ones(len(first)),
        **{name: np.zeros(len(first)) for name in FITS},
    }
    for name in ("type", *FITS):
        added[name][held["occurrence"]] = getattr(mentions, name)[held["mention"]]
    kept = np.setdiff1d(np.arange(len(mentions)), held["mention"])
    order = np.argsort(np.append(mentions.first[kept], first), kind="stable")

    def join(name: str, old: np.ndarray | Strings) -> np.ndarray | Strings:
        if isinstance(old, Strings):
            return Strings(np.append(old.codes[kept], np.full(len(first), len(old.values)))[order], [*old.values, ""])
        return np.append(old[kept], added.get(name, np.zeros(len(first)))).astype(old.dtype)[order]

    columns: dict = {name: join(name, column) for name, column in vars(mentions).items()}
    return replace(shard, mentions=Mentions(**columns)), np.argsort(order)[len(kept) :]
