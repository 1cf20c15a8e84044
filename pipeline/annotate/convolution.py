"""A convolution over windows of three rows, by Winograd's method: four matrix products for two windows, not six.

For the rows a, b, c and d, and the weights L, M and R of a window's left, middle and right row, let

    p = (a − c) L      q = (b + c) (L + M + R) / 2      r = (c − b) (L − M + R) / 2      s = (d − b) R

Then the window around b gives aL + bM + cR = p + q + r, and the one around c gives bL + cM + dR = q − r + s.
"""

from functools import cache

import numpy as np
from threadpoolctl import threadpool_info

from pipeline.compiled import compiled

_CACHE_LINE = 64  # bytes
_WITH_AVX512 = {"SkylakeX", "Cooperlake", "SapphireRapids"}  # OpenBLAS's names for its kernels


@cache
def block_rows() -> int:
    """How many rows to convolve at a time.

    With AVX-512, OpenBLAS reads the weights in place if the product is small. Otherwise it copies them for each
    product, so few large ones are quicker.
    """
    return 64 if any(library.get("architecture") in _WITH_AVX512 for library in threadpool_info()) else 512


def paired_weights(weights: np.ndarray) -> np.ndarray:
    """The weights of p, q, r and s, from L, M and R one above the other."""
    left, middle, right = np.split(weights, 3)
    return _aligned(np.stack([left, (left + middle + right) / 2, (left - middle + right) / 2, right]))


def _aligned(array: np.ndarray) -> np.ndarray:
    """A copy that starts on a cache line. BLAS reads a small matrix in place, and a quarter faster if it does."""
    room = np.empty(array.nbytes + _CACHE_LINE, np.uint8)
    start = -room.ctypes.data % _CACHE_LINE
    copy = room[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[:] = array
    return copy


def convolve(rows: np.ndarray, paired: np.ndarray) -> np.ndarray:
    """The result for the window around each row but the first and the last. The number of rows must be even."""
    return _windows(_factors(rows) @ paired)


@compiled()
def _factors(rows: np.ndarray) -> np.ndarray:
    factors = np.empty((4, len(rows) // 2 - 1, rows.shape[1]), np.float32)
    for pair in range(factors.shape[1]):
        a, b, c, d = rows[2 * pair], rows[2 * pair + 1], rows[2 * pair + 2], rows[2 * pair + 3]
        for i in range(len(a)):
            factors[0, pair, i] = a[i] - c[i]
            factors[1, pair, i] = b[i] + c[i]
            factors[2, pair, i] = c[i] - b[i]
            factors[3, pair, i] = d[i] - b[i]
    return factors


@compiled()
def _windows(products: np.ndarray) -> np.ndarray:
    windows = np.empty((2 * products.shape[1], products.shape[2]), np.float32)
    for pair in range(products.shape[1]):
        p, q, r, s = products[0, pair], products[1, pair], products[2, pair], products[3, pair]
        for i in range(len(p)):
            windows[2 * pair, i] = p[i] + q[i] + r[i]
            windows[2 * pair + 1, i] = q[i] - r[i] + s[i]
    return windows
