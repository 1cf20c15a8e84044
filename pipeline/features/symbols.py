"""A shard as arrays of symbols, which compiled loops can read. A symbol is the hash of a word, a tag or a type."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pipeline.data.arrays import ranges
from pipeline.data.mentions import NAMED
from pipeline.data.shard import Shard
from pipeline.features.hashing import STEM_LETTERS, hash_texts, stem
from pipeline.features.syntax import syntax_flags

REACH = 40  # tokens from a mention, beyond which features see nothing
_DIGITS = re.compile(r"\d+")
_BRACKETS = {"-lrb-": "(", "-rrb-": ")"}

# The lowest symbols are these markers. After them, `NUMBER + n` is the number n.
_MARKERS = ["", "HEAD", "TAIL", "…", "↑", "↓", "*"]
BLANK, HEAD, TAIL, GAP, UP, DOWN, ANY = range(len(_MARKERS))
NUMBER = len(_MARKERS)


class Symbols(NamedTuple):
    # One row a token.
    word: np.ndarray
    stem: np.ndarray
    masked: np.ndarray  # the word, or the type of the name that it is in
    masked_stem: np.ndarray
    tag: np.ndarray
    dep: np.ndarray
    head: np.ndarray
    flags: np.ndarray  # see `syntax`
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


def symbolise(shard: Shard) -> tuple[Symbols, dict[int, str]]:
    """The shard's symbols, and the text of each."""
    tokens, mentions = shard.tokens, shard.mentions
    texts = dict(enumerate([*_MARKERS, *map(str, range(REACH + 1))]))

    def hashed(values: Sequence[str]) -> np.ndarray:
        symbols = _symbols_of(values)
        texts.update(zip(symbols.tolist(), values, strict=True))
        return symbols

    forms = list(map(_forms, tokens.word.values))
    words, stems = (hashed([form[side] for form in forms])[tokens.word.codes] for side in range(2))
    types = hashed([name.upper() for name in shard.types])[mentions.type]
    lengths = mentions.end - mentions.first
    mention = np.full(len(tokens), -1, np.int32)
    mention[ranges(mentions.first, lengths)] = np.repeat(np.arange(len(mentions)), lengths)
    in_name = np.append(mentions.form == NAMED, False)[mention]
    in_date = tokens.entity.isin({"DATE"}) & (mention < 0)
    mask = np.where(in_name, np.append(types, 0)[mention], hashed(["DATE"]))
    bounds = tokens.sentence_bounds.astype(np.int32)
    symbols = Symbols(
        word=words,
        stem=stems,
        masked=np.where(in_name | in_date, mask, words),
        masked_stem=np.where(in_name | in_date, mask, stems),
        tag=hashed(tokens.tag.values)[tokens.tag.codes],
        dep=hashed([f"‹{dep}›" for dep in tokens.dep.values])[tokens.dep.codes],
        head=tokens.head,
        flags=syntax_flags(tokens),
        mention=mention,
        sentence_first=bounds[tokens.sentence],
        sentence_end=bounds[tokens.sentence + 1],
        first=mentions.first,
        end=mentions.end,
        root=mentions.root,
        type=types,
        form=mentions.form,
        entity=mentions.entity,
    )
    return symbols, texts


def stem_symbols(words: Sequence[str]) -> np.ndarray:
    return _symbols_of([_forms(word)[1] for word in words])


def _symbols_of(texts: Sequence[str]) -> np.ndarray:
    return (hash_texts(texts) >> np.uint64(1)).astype(np.int64)


@lru_cache(maxsize=2**16)
def _forms(word: str) -> tuple[str, str]:
    """The word as features see it, and its stem."""
    plain = _BRACKETS.get(word.lower()) or _DIGITS.sub("0", word.lower())
    return plain, plain if len(plain) < STEM_LETTERS else f"{stem(plain)}-"
