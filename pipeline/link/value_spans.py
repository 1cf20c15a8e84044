"""Values as mentions. They are looked for only if some relation has their kind as its tail."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from pipeline.data.arrays import find
from pipeline.data.documents import Document
from pipeline.data.tokens import Tokens
from pipeline.data.values import DATE, KINDS, Value
from pipeline.link.lexicon import Lexicon, id_keys
from pipeline.link.span_table import Spans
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


def value_spans(documents: list[Document], tokens: Tokens, lexicon: Lexicon) -> Spans:
    kinds, types = set(lexicon.value_kinds.tolist()), lexicon.type_names
    rows = [
        (row, start, end, types.index(value.kind), value, _name(value, document.text[start:end]))
        for row, document in enumerate(documents)
        for start, end, value in find_values(document, kinds)
    ]
    if not rows:
        return Spans.of(0)
    document, start, end, kind, values, names = map(list, zip(*rows, strict=True))
    ids = [value.id for value in values]
    month, year = (_entities([value.cut_to(parts) for value in values], lexicon) for parts in (2, 1))
    spans = Spans.of(len(rows), start_char=start, end_char=end, type=kind, given_id=ids, value_name=names)
    return spans.assign(entity=_entities(values, lexicon), month=month, year=year).at_tokens(document, tokens)


def _entities(values: list[Value | None], lexicon: Lexicon) -> np.ndarray:
    """The row of each in the KB, or -1."""
    keys = id_keys([value.id if value else "" for value in values])
    return np.append(lexicon.value_entity, -1)[find(lexicon.value_keys, keys)]


def _name(value: Value, words: str) -> str:
    return value.meaning if value.kind == DATE else " ".join(words.split())
