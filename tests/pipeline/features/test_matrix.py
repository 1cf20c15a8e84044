from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.features.matrix import FINE, MINTZ, PASSAGE, Featuriser, Rows
from pipeline.features.vocabulary import Vocabulary

ENTITIES = [("a", "Maria Tolland", "PERSON", ""), ("b", "Harbex Systems", "ORG", "")]


def rows_of(lists):
    return Rows(np.cumsum([0, *map(len, lists)]), np.array([value for row in lists for value in row], np.uint32))


def test_passage_features_are_the_words_and_their_places_around_the_primary_entity(shard_of):
    """The example of Xu et al., section 2.2, with other names."""
    featuriser = Featuriser(
        shard_of(["Harbex founder Maria Tolland died. It rained."], [ENTITIES[0], ("b", "Harbex", "ORG", "")])[0]
    )
    pair = np.array([[1, 0]], np.int32)
    size = len(featuriser.rows(pair, PASSAGE).values)
    (features,) = featuriser.strongest(pair, PASSAGE, np.arange(1, size + 1, dtype=np.float32), size)
    assert sorted(text for text, _ in features) == sorted(
        [
            *(f"word: {word}" for word in ("harbex", "founder", "died", ".")),
            *(f"word, places before HEAD: {word}" for word in ("harbex 2", "founder 1")),
            *(f"word, places after HEAD: {word}" for word in ("died 1", ". 2")),
        ]
    )


@pytest.mark.parametrize("sets", [FINE, MINTZ, PASSAGE])
def test_features_depend_on_the_direction_and_not_on_other_documents(shard_of, sets):
    found = []
    for others in ([], ["Oslo is far from Leeds."]):
        shard, _ = shard_of([*others, "In May, Maria Tolland founded Harbex Systems.", *others], ENTITIES)
        pairs = shard.candidates()
        rows = Featuriser(shard).rows(pairs[(shard.mentions.entity[pairs] >= 0).all(axis=1)], sets)
        found.append([set(part) for part in np.split(rows.values, rows.bounds[1:-1])])
    forward, backward = found[0]
    assert found[1] == [forward, backward]
    assert forward != backward


# Multiples of a power of two all want the same slot of the table.
HASHES = [0, 1, 2**32 - 1, *(step << 20 for step in range(1, 6))]
LISTS = st.lists(st.lists(st.sampled_from(HASHES), max_size=5), min_size=1, max_size=6)


@settings(derandomize=True, deadline=None)
@given(LISTS, st.integers(1, 3))
def test_the_vocabulary_numbers_common_features_and_gives_the_rest_zero(lists, min_count):
    counts = Counter(value for row in lists for value in row)
    kept = sorted((value for value in counts if counts[value] >= min_count), key=lambda value: (-counts[value], value))
    vocabulary = Vocabulary.of(rows_of(lists), min_count)
    assert len(vocabulary) == len(kept) + 1
    assert vocabulary.encode(rows_of([HASHES])).values.tolist() == [
        kept.index(h) + 1 if h in kept else 0 for h in HASHES
    ]


@settings(derandomize=True, deadline=None)
@given(LISTS, LISTS)
def test_rows_stack_and_reorder_as_lists_do(first, second):
    taken = Rows.stack([rows_of(first), rows_of(second)]).take(np.arange(len(first + second))[::-1].copy())
    assert [part.tolist() for part in np.split(taken.values, taken.bounds[1:-1])] == (first + second)[::-1]
