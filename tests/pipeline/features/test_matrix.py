from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from pipeline.features.matrix import FeatureMatrix

HASHES = [0, 1, 7, 2**20, 2**31, 2**32 - 1]
LISTS = st.lists(st.lists(st.sampled_from(HASHES), max_size=5), min_size=1, max_size=6)
seeded = settings(derandomize=True, deadline=None)


def matrix_of(lists):
    values = np.array([value for row in lists for value in row], np.uint32)
    return FeatureMatrix.from_hashes(np.cumsum([0, *map(len, lists)]), values)


def lists_of(matrix):
    return [part.tolist() for part in np.split(matrix.hashes[matrix.counts.indices], matrix.counts.indptr[1:-1])]


@seeded
@given(LISTS, st.integers(1, 3))
def test_the_common_features_are_kept_commonest_first(lists, min_count):
    counts = Counter(value for row in lists for value in row)
    kept = sorted((value for value in counts if counts[value] >= min_count), key=lambda value: (-counts[value], value))
    common = matrix_of(lists).common(min_count)
    assert common.hashes.tolist() == kept
    assert lists_of(common) == [[value for value in row if value in kept] for row in lists]


@seeded
@given(LISTS, LISTS)
def test_rows_stack_and_reorder_as_lists_do(first, second):
    taken = FeatureMatrix.stack([matrix_of(first), matrix_of(second)])[np.arange(len(first + second))[::-1]]
    assert lists_of(taken) == (first + second)[::-1]


@seeded
@given(LISTS, st.lists(st.sampled_from(HASHES), unique=True).map(sorted))
def test_dot_sums_the_weights_of_the_known_features(lists, known):
    weights = np.arange(3.0 * len(known)).reshape(-1, 3)
    wanted = [sum((weights[known.index(value)] for value in row if value in known), np.zeros(3)) for row in lists]
    assert np.array_equal(matrix_of(lists).dot(np.array(known, np.uint32), sparse.csr_array(weights)), wanted)


@seeded
@given(LISTS)
def test_each_distinct_hash_is_one_column_in_order(lists):
    matrix = matrix_of(lists)
    assert matrix.hashes.tolist() == sorted({value for row in lists for value in row})
    assert lists_of(matrix) == lists
