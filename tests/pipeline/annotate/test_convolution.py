import numpy as np
import pytest

from pipeline.annotate.convolution import convolve, paired_weights


@pytest.mark.parametrize("count", [4, 6, 66])
def test_each_window_is_multiplied_by_the_weights(count):
    random = np.random.default_rng(0)
    rows, weights = random.standard_normal((count, 5), np.float32), random.standard_normal((15, 7), np.float32)
    windows = np.array([rows[middle - 1 : middle + 2].ravel() for middle in range(1, count - 1)])
    assert convolve(rows, paired_weights(weights)) == pytest.approx(windows @ weights, abs=1e-5)
