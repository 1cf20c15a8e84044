"""The kernels against an enumeration of all patterns."""

from collections import Counter
from itertools import combinations
from math import prod

import numpy as np
import pytest

from pipeline.seeds.kernel import REACH, Examples, RelationKernel, cut_examples
from pipeline.seeds.subsequences import Sequences, add_products

STOP = {"the", "of", ","}
WORDS = [*sorted(STOP), "hired", "left", "null"]


def examples_of(sentences, weights=None):
    parts = []
    for sentence in map(str.split, sentences):
        head, tail = sentence.index("HEAD"), sentence.index("TAIL")
        words = np.array([WORDS.index(word) if word in WORDS else -1 for word in sentence])
        stop, null = np.isin(sentence, [*STOP]), np.isin(sentence, ["null"]).astype(int)
        spans = np.array([[0, len(sentence), head, head + 1, tail, tail + 1]])
        parts.append(cut_examples(words, stop, spans, null, np.array([[1, 1]])))
    examples = Examples.stack(parts)
    return examples if weights is None else examples._replace(weight=weights[examples.word])


def patterns(sentence, kernel, weights):
    tokens, found = sentence.split(), Counter()
    left, right = sorted((tokens.index("HEAD"), tokens.index("TAIL")))
    others = [at for at, word in enumerate(tokens) if at not in (left, right) and word != "null"]
    for size in range(kernel.length + 1):
        for chosen in combinations(others, size):
            fore, after = any(at < left for at in chosen), any(at > right for at in chosen)
            if (fore and after) or ((fore or after) and not any(left < at < right for at in chosen)):
                continue
            if kernel.need_content and all(tokens[at] in STOP for at in chosen):
                continue
            places = sorted([left, right, *chosen])
            gap = places[-1] - places[0] + 1 - len(places)
            tau = prod(weights[WORDS.index(tokens[at])] for at in chosen)
            found[tuple(tokens[at] for at in places)] += kernel.decay**gap * tau
    return found


def random_sentences(random, count):
    return [
        " ".join(random.permutation([*random.choice(WORDS, random.integers(0, 11)), "HEAD", "TAIL"]))
        for _ in range(count)
    ]


@pytest.mark.parametrize("need_content", [True, False])
@pytest.mark.parametrize(("decay", "length"), [(0.75, 4), (1.0, 1), (0.4, 3)])
def test_the_relation_kernel_equals_the_enumeration(decay, length, need_content):
    random, kernel = np.random.default_rng(0), RelationKernel(decay, length, need_content, threads=2)
    ours, theirs = random_sentences(random, 70), random_sentences(random, 20)
    tau, ones = random.random(len(WORDS)) * (np.arange(len(WORDS)) != 1), np.ones(len(WORDS))
    rows, columns = [patterns(s, kernel, tau) for s in ours], [patterns(s, kernel, ones) for s in theirs]
    expected = np.array([[sum(a[key] * b[key] for key in a) for b in columns] for a in rows])
    a, b = examples_of(ours, tau), examples_of(theirs)
    assert np.count_nonzero(expected) > 50
    np.testing.assert_allclose(kernel.products(a, b), expected)
    norms = np.outer(*([np.linalg.norm(list(one.values())) or 1 for one in side] for side in (rows, columns)))
    np.testing.assert_allclose(kernel(a, b), expected / norms)
    np.testing.assert_allclose(kernel.products(a.take(np.array([9, 3])), b), expected[[9, 3]])


def test_one_shared_word_with_its_gaps():
    a, b = examples_of(["HEAD hired the TAIL"]), examples_of(["HEAD of null hired TAIL", "TAIL hired HEAD"])
    assert RelationKernel().products(a, b).tolist() == [[0.75**1 * 0.75**2, 0]]


def test_a_long_sentence_keeps_the_words_near_its_entities():
    filler = "the " * 500
    assert len(examples_of([f"{filler} HEAD {filler} TAIL {filler}"]).word) == 4 * REACH


def test_plain_sequences_count_each_pair_of_matches():
    ones, out = np.ones(6), np.zeros((2, 2))
    both = Sequences(np.array([0, 3, 6]), np.array([1, 2, 1, 1, 1, 3]), np.arange(6) % 3, ones == 0, ones, ones, ones)
    add_products(out, both, both, 0.5, 2, need_content=False)
    assert out[0, 1] == out[1, 0] == 4 + 0.5  # "1" four ways, and "1 1" with one gap
