"""What linking knows of the KB: every spelling of every entity, the entities' types, and the words that mark a type."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from kb.knowledge import KnowledgeBase
from pipeline.link.keys import name_keys
from pipeline.link.spellings import SpellingIndex
from pipeline.terms.finder import TermFinder

# The types that NER gives. A KB's own types, such as chemicals, follow them in `Lexicon.types`.
NER_TYPES = ["PERSON", "ORG", "PLACE", "GROUP", "THING", "DATE", "NUMBER", "NAME"]
PERSON, ORG, PLACE, GROUP, THING, DATE, NUMBER, NAME = range(len(NER_TYPES))
MAIN_TYPES = 3  # PERSON, ORG and PLACE: those that a name's words and context can tell apart
CAPITAL, UPPER = 1, 2
_DOMINANCE = 5  # a shared spelling goes to the entity that has over this many times the facts of the next
_NAME, _SHORTENED, _ALIAS = 0, 1, 2  # ranks of a spelling. A shortened alias has the sum


def _none() -> np.ndarray:
    """For an array that a model of an earlier release lacks."""
    return np.zeros(0, np.uint64)


@dataclass(frozen=True)
class Lexicon:
    # One row a spelling, sorted by key. Among rows with one key, the likeliest entity is first.
    keys: np.ndarray
    entity: np.ndarray
    is_alias: np.ndarray
    case: np.ndarray  # CAPITAL or UPPER if the spelling is so short that the text must have that case too
    is_ambiguous: np.ndarray
    # One row an entity.
    entity_type: np.ndarray
    id_keys: np.ndarray
    # The name of each type.
    types: np.ndarray
    # One row a feature of `type_features`, sorted.
    feature_keys: np.ndarray
    feature_odds: np.ndarray
    # Of the corpus.
    common_words: np.ndarray  # sorted keys of the words that the corpus mostly writes in lower case
    people_have_surnames: np.ndarray
    # One row a core of a name, sorted by key. See `variants`.
    core_key: np.ndarray = field(default_factory=_none)
    core_entity: np.ndarray = field(default_factory=_none)
    core_mark: np.ndarray = field(default_factory=_none)
    # One row a short name, sorted by key. See `short_names`.
    short_key: np.ndarray = field(default_factory=_none)
    short_entity: np.ndarray = field(default_factory=_none)
    # Sorted keys. See `namesakes` and `people`.
    signs: np.ndarray = field(default_factory=_none)
    male_names: np.ndarray = field(default_factory=_none)
    female_names: np.ndarray = field(default_factory=_none)
    # The kinds of value to look for, and a row for each value in the KB, sorted by the key of its id.
    value_kinds: np.ndarray = field(default_factory=_none)
    value_keys: np.ndarray = field(default_factory=_none)
    value_entity: np.ndarray = field(default_factory=_none)
    # The arrays of `terms`.
    term_types: np.ndarray = field(default_factory=_none)
    term_keys: np.ndarray = field(default_factory=_none)
    term_odds: np.ndarray = field(default_factory=_none)
    term_meaning_weights: np.ndarray = field(default_factory=_none)
    term_context_weights: np.ndarray = field(default_factory=_none)
    term_mix_weights: np.ndarray = field(default_factory=_none)

    @property
    def terms(self) -> TermFinder | None:
        return (
            TermFinder(*(getattr(self, f"term_{name}") for name in TermFinder._fields))
            if len(self.term_types)
            else None
        )

    @cached_property
    def index(self) -> SpellingIndex:
        return SpellingIndex(self.keys)

    @property
    def type_names(self) -> tuple[str, ...]:
        return tuple(self.types.tolist())

    @cached_property
    def id_order(self) -> np.ndarray:
        return np.argsort(self.id_keys)

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez(file, **{name: getattr(self, name) for name in self.__dataclass_fields__})

    @staticmethod
    @lru_cache(maxsize=1)  # a path never gets other contents
    def load(path: Path) -> Lexicon:
        with np.load(path) as arrays:
            return Lexicon(**arrays)


def id_keys(ids: pd.Series | list[str]) -> np.ndarray:
    return pd.util.hash_array(np.asarray(ids, object), categorize=False)


def untyped_lexicon(kb: KnowledgeBase, without: Sequence[int] = ()) -> Lexicon:
    """The spellings alone, `without` those of some entities. `learn_lexicon` fills in the rest."""
    spellings = _list_spellings(kb)
    spellings = spellings[~spellings["entity"].isin(without)]
    degree = np.bincount(kb.facts[["head", "tail"]].to_numpy().ravel(), minlength=len(kb.entities))
    spellings["key"] = name_keys(spellings["text"])[0]
    spellings["degree"] = degree[spellings["entity"]]
    text, length = spellings["text"].str, spellings["text"].str.len()
    is_acronym, is_short_word = text.isupper() & (length <= 5), text.istitle() & (length <= 3)
    spellings["case"] = np.select([is_acronym, is_short_word], [UPPER, CAPITAL])
    spellings = spellings[(spellings["key"] != 0) & ((length > 1) | (spellings["rank"] == _NAME))]
    spellings = spellings.iloc[np.lexsort((-spellings["degree"], spellings["rank"], spellings["key"]))]
    spellings = spellings.drop_duplicates(["key", "entity"])

    key, rank, degree = (spellings[column].to_numpy() for column in ("key", "rank", "degree"))
    shared_with_next = (key[:-1] == key[1:]) & (rank[:-1] == rank[1:])
    rivalled = shared_with_next & (degree[:-1] <= _DOMINANCE * np.maximum(degree[1:], 1))
    return Lexicon(
        keys=key,
        entity=spellings["entity"].to_numpy(np.int64),
        is_alias=rank >= _ALIAS,
        case=spellings["case"].to_numpy(np.int32),
        is_ambiguous=np.append(rivalled, False)[: len(key)],
        entity_type=np.full(len(kb.entities), NAME, np.int16),
        id_keys=id_keys(kb.entities["id"]),
        types=np.array(NER_TYPES),
        feature_keys=np.zeros(0, np.uint64),
        feature_odds=np.zeros((0, MAIN_TYPES), np.float32),
        common_words=np.zeros(0, np.uint64),
        people_have_surnames=np.array(False),
    )


def _list_spellings(kb: KnowledgeBase) -> pd.DataFrame:
    """`entity`, `text` and `rank`. "The Mill (film)" is also listed shortened, as "Mill"."""
    names = pd.DataFrame({"entity": np.arange(len(kb.entities)), "text": kb.entities["name"], "rank": _NAME})
    aliases = pd.DataFrame({"entity": kb.aliases["entity"], "text": kb.aliases["alias"].astype("str"), "rank": _ALIAS})
    spellings = pd.concat([names, aliases], ignore_index=True)
    bare = spellings["text"].str.replace(r"^[Tt]he[ _]|[ _]\([^()]*\)$", "", regex=True)
    shortened = spellings.assign(text=bare, rank=spellings["rank"] + _SHORTENED)[bare != spellings["text"]]
    return pd.concat([spellings, shortened])
