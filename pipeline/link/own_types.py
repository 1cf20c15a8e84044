"""Learn to find the names of the user's own types that the KB lacks."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from kb.errors import IrmieError
from kb.knowledge import KnowledgeBase
from pipeline.data.arrays import find
from pipeline.data.shard import MapShards
from pipeline.data.tokens import Tokens
from pipeline.data.values import KINDS
from pipeline.link.keys import name_keys
from pipeline.link.lexicon import NAME, Lexicon
from pipeline.terms.encoder import embed, provide_encoder
from pipeline.terms.examples import stated_examples
from pipeline.terms.finder import MIN_NAMES, learn_finder
from pipeline.terms.phrases import Usage, find_phrases

_SHARDS = 8  # some 1.6 million characters
_PHRASES_A_CALL = 2_000
_SPELLINGS_A_TYPE = 20_000


def with_terms(
    lexicon: Lexicon, kb: KnowledgeBase, sample: Sequence[Callable[[], Tokens]], map_shards: MapShards
) -> Lexicon:
    """Each function of `sample` gives a shard's tokens."""
    own = {kind: name for kind, name in enumerate(lexicon.type_names) if kind > NAME and name not in KINDS}
    if not own:
        return lexicon
    sizes = np.bincount(lexicon.entity_type, minlength=len(lexicon.types))
    thin = {name: kind for kind, name in own.items() if sizes[kind] < MIN_NAMES}
    usages, examples = zip(
        *map_shards(_read, [(load, list(thin)) for load in sample[:_SHARDS]], "Phrases"), strict=True
    )
    usage, stated = Usage.join(usages), pd.concat(examples).drop_duplicates()
    stated = stated.assign(type=stated["type"].map(thin), entity=-1 - np.arange(len(stated)))
    names = pd.concat([_known_names(kb, lexicon, own), stated])
    for name, kind in thin.items():
        if not sizes[kind] and (stated["type"] == kind).sum() < MIN_NAMES:
            cause = f"neither the KB nor the text gives enough names of the type {name!r}"
            raise IrmieError(cause, "List a few dozen in --entities, or use PERSON, ORG or PLACE.", "--relations")
    if (names.groupby("type")["entity"].nunique() < MIN_NAMES).all():
        return lexicon

    provide_encoder()  # before the workers all ask for it
    calls = [(usage.texts[at : at + _PHRASES_A_CALL].tolist(),) for at in range(0, len(usage.texts), _PHRASES_A_CALL)]
    vectors = np.vstack([embed([]), *map_shards(embed, calls, "Encoding")])
    finder = learn_finder(usage, vectors, names, own, lambda texts: find(lexicon.keys, name_keys(texts)[0]) >= 0)
    return (
        replace(lexicon, **{f"term_{name}": array for name, array in finder._asdict().items()}) if finder else lexicon
    )


def _read(load: Callable[[], Tokens], type_names: list[str]) -> tuple[Usage, pd.DataFrame]:
    tokens = load()
    phrases = find_phrases(tokens)
    return Usage.of(phrases, tokens), stated_examples(phrases, tokens, type_names)


def _known_names(kb: KnowledgeBase, lexicon: Lexicon, own: dict[int, str]) -> pd.DataFrame:
    names = pd.DataFrame({"entity": np.arange(len(kb.entities)), "alias": kb.entities["name"]})
    names = pd.concat([names, kb.aliases.astype({"alias": "str"})])
    names = names.assign(type=lexicon.entity_type[names["entity"]], text=names["alias"].str.lower())
    return names[names["type"].isin(own)].drop_duplicates(["entity", "text"]).groupby("type").head(_SPELLINGS_A_TYPE)
