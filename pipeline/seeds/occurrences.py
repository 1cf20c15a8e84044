"""Find the seeds' names in the tokens, whatever NER and the linker made of them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pipeline.data.arrays import ranges
from pipeline.data.columns import Strings
from pipeline.data.mentions import FITS, FREE, NAMED, Mentions
from pipeline.data.shard import Shard
from pipeline.data.tokens import Tokens
from pipeline.link.keys import name_keys
from pipeline.link.lexicon import NAME
from pipeline.link.roots import span_roots
from pipeline.link.spellings import SpellingIndex, count_in, longest_from_left

_LONGEST = 24  # tokens


def find_occurrences(tokens: Tokens, spellings: np.ndarray) -> pd.DataFrame:
    """`first`, `end`, `entity` and `sentence` of the longest matches; a row for each entity that is so spelled.

    A name that has a capital needs one in the text too, unless its sentence is all in lower case.
    """
    table = pd.DataFrame(spellings, columns=["key", "entity", "needs_capital"])
    keys, table["row"] = np.unique(spellings[:, 0].astype(np.uint64), return_inverse=True)
    key, power = (column[tokens.word.codes] for column in name_keys(tokens.word.values))
    matches = SpellingIndex(keys).match(key, power, tokens.sentence, _LONGEST)

    capital = tokens.word.map(lambda word: word != word.lower())
    capital |= (np.bincount(tokens.sentence, capital) == 0)[tokens.sentence]
    found = pd.DataFrame(matches._asdict()).assign(has_capital=count_in(capital, matches.first, matches.end) > 0)
    found = found.merge(table, on="row").query("has_capital or needs_capital == 0")
    spans = found[["first", "end"]].iloc[longest_from_left(found["first"].to_numpy(), found["end"].to_numpy())]
    found = spans.merge(found)[["first", "end", "entity"]].astype(np.int64).drop_duplicates(ignore_index=True)
    return found.assign(sentence=tokens.sentence[found["first"]])


def holders(mentions: Mentions, occurrences: pd.DataFrame) -> pd.DataFrame:
    """`occurrence` (its row) and `mention`, wherever the two share a token."""
    first, end = occurrences["first"].to_numpy(), occurrences["end"].to_numpy()
    low = np.searchsorted(np.maximum.accumulate(mentions.end), first, side="right")
    counts = np.maximum(np.searchsorted(mentions.first, end) - low, 0)
    row, mention = np.repeat(np.arange(len(first)), counts), ranges(low, counts)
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
        "root": span_roots(tokens.head, first, end),
        "start_char": tokens.start[first],
        "end_char": tokens.end[end - 1],
        "entity": occurrences["entity"].to_numpy(),
        **{name: np.full(len(first), value) for name, value in (("form", NAMED), ("role", FREE), ("type", NAME))},
        **{name: np.full(len(first), -1) for name in ("month", "year")},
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
