"""Values as mentions. They are looked for only if some relation has their kind as its tail."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from pipeline.data.arrays import find
from pipeline.data.documents import Document
from pipeline.data.mentions import NAMED
from pipeline.data.tokens import Tokens
from pipeline.data.values import DATE, KINDS, Value
from pipeline.link.lexicon import Lexicon, id_keys
from pipeline.values.text import find_values

KIND_NAMES = {kind.lower(): kind for kind in KINDS} | {"year": DATE, "amount": "MONEY", "percentage": "PERCENT"}


def with_values(lexicon: Lexicon, values: Mapping[int, Value], wanted: Collection[str]) -> Lexicon:
    """From the KB's values, by entity, and the kinds that are `wanted` though the KB has none."""
    kinds = sorted({*wanted, *(value.kind for value in values.values())})
    types = list(dict.fromkeys([*lexicon.type_names, *kinds]))
    entity, keys = np.array(list(values), np.int64), id_keys([value.id for value in values.values()])
    entity_type, order = lexicon.entity_type.copy(), np.argsort(keys, kind="stable")
    entity_type[entity] = [types.index(value.kind) for value in values.values()]
    return replace(
        lexicon,
        types=np.array(types),
        entity_type=entity_type,
        value_kinds=np.array(kinds, str),
        value_keys=keys[order],
        value_entity=entity[order],
    )


def value_spans(documents: list[Document], tokens: Tokens, lexicon: Lexicon) -> pd.DataFrame:
    """first, end, start_char, end_char, type, entity (the KB's, or -1), given_id and value_name."""
    kinds, types = set(lexicon.value_kinds.tolist()), lexicon.type_names
    rows = [
        (row, start, end, types.index(value.kind), value.id, _name(value, document.text[start:end]))
        for row, document in enumerate(documents)
        for start, end, value in find_values(document, kinds)
    ]
    spans = pd.DataFrame(rows, columns=["document", "start_char", "end_char", "type", "given_id", "value_name"])
    spans = at_tokens(spans.astype(dict.fromkeys(spans.columns[:4], int)), tokens)
    known = find(lexicon.value_keys, id_keys(spans["given_id"]))
    return spans.assign(entity=np.append(lexicon.value_entity, -1)[known], form=NAMED).drop(columns="document")


def at_tokens(spans: pd.DataFrame, tokens: Tokens) -> pd.DataFrame:
    """With the `first` and `end` tokens of each `document`, `start_char` and `end_char`, if it has any."""
    # With the document in the high bits, offsets rise through the whole shard.
    base, token_base = spans["document"].to_numpy() << 32, tokens.document.astype(np.int64) << 32
    first = np.searchsorted(token_base + tokens.end, base + spans["start_char"], side="right")
    end = np.searchsorted(token_base + tokens.start, base + spans["end_char"])
    spans = spans.assign(first=first, end=end)[first < end]
    return spans.assign(end=np.minimum(spans["end"], tokens.sentence_bounds[tokens.sentence[spans["first"]] + 1]))


def _name(value: Value, words: str) -> str:
    return value.meaning if value.kind == DATE else " ".join(words.split())
