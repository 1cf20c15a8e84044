import numpy as np
import pytest
from scipy import sparse

from pipeline.learn.multir import assign, perceptron


def plain_assign(scores, relations):
    labels, free = {}, list(range(len(scores)))
    for relation in relations:
        best = max(free, key=lambda mention: scores[mention][relation])
        labels[best] = relation
        free.remove(best)
    labels |= {mention: max([0, *relations], key=scores[mention].__getitem__) for mention in free}
    return [labels[mention] for mention in range(len(scores))]


def plain_multir(bags, relations, shape, epochs, seed):
    """The mean of the weights after every bag."""
    weights, history, random = np.zeros(shape), [], np.random.default_rng(seed)
    for _ in range(epochs):
        for bag in random.permutation(len(bags)):
            scores = [weights[features].sum(axis=0) for features in bags[bag]]
            for features, score, wanted in zip(bags[bag], scores, plain_assign(scores, relations[bag]), strict=True):
                weights[features, wanted] += 1
                weights[features, score.argmax()] -= 1
            history.append(weights.copy())
    return np.mean(history, axis=0)


def assigned(scores, relations):
    labels = np.empty(len(scores), np.int64)
    assign(np.array(scores, np.float32), np.array(relations), labels)
    return labels.tolist()


def test_assign_agrees_with_plain_python():
    random = np.random.default_rng(0)
    for _ in range(300):
        relations = sorted(random.choice([1, 2, 3, 4], random.integers(1, 4), replace=False))
        scores = random.integers(-3, 4, (len(relations) + random.integers(4), 5))
        assert assigned(scores, relations) == plain_assign(scores, relations)


def test_with_too_few_sentences_the_best_pairings_go_first():
    assert assigned([[9, 1, 2, 5], [9, 0, 3, 4]], [1, 2, 3]) == [3, 2]


@pytest.mark.parametrize(("seed", "count"), [(0, 1), (1, 3), (2, 9)])
def test_the_perceptron_agrees_with_plain_python(seed, count):
    random, size = np.random.default_rng(seed), 25
    labels = random.random((30, count)) < 0.6 / count
    relations = [np.flatnonzero(row) + 1 for row in labels]
    sizes = [max(len(own), random.integers(1, 5)) for own in relations]
    bags = [[random.choice(size, 4, replace=False) for _ in range(mentions)] for mentions in sizes]
    columns = np.concatenate(bags).ravel()
    rows = sparse.csr_array((np.ones(len(columns)), columns, 4 * np.arange(sum(sizes) + 1)), (sum(sizes), size))
    weights = perceptron(rows, np.cumsum([0, *sizes]), labels, epochs=5, seed=seed)
    assert weights.any()
    np.testing.assert_allclose(weights, plain_multir(bags, relations, (size, count + 1), 5, seed), atol=1e-4)
