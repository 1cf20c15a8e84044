"""Count the common subsequences of weighted sequences, with a penalty for gaps.

A subsequence of items i < … < j weighs `opening[i] · Π weight · λ^gap · closing[j]`, where the gap is the number of
positions that it skips. The kernel of two sequences sums the products of those weights over all pairs of
subsequences with equal symbols.

The usual recursion fills a table with a cell for each pair of items. Two sentences share few words, so this one
visits only the pairs of equal items, and chains each to those before it.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pandas as pd

from pipeline.compiled import compiled

_ROWS_A_TASK = 64


class Sequences(NamedTuple):
    """Sequence s is the items from `bounds[s]` up to `bounds[s + 1]`."""

    bounds: np.ndarray
    symbol: np.ndarray
    position: np.ndarray  # rising within a sequence
    stop: np.ndarray
    weight: np.ndarray
    opening: np.ndarray
    closing: np.ndarray

    def where(self, kept: np.ndarray) -> Sequences:
        return Sequences(np.append(0, kept.cumsum())[self.bounds], *(column[kept] for column in self[1:]))


def add_products(
    out: np.ndarray, a: Sequences, b: Sequences, decay: float, length: int, need_content: bool, threads: int = 1
) -> None:
    """Add the kernel of a's i-th and b's j-th sequence to `out[i, j]`; to a vector, that of both i-th sequences.

    `need_content` leaves out the subsequences whose items are all `stop`.
    """
    codes, symbols = pd.factorize(np.append(a.symbol, b.symbol))
    a = a._replace(symbol=codes[: len(a.symbol)], stop=a.stop & need_content)
    b = b._replace(symbol=codes[len(a.symbol) :])
    powers = decay ** np.arange(sum(np.ptp(np.append(side.position, 0)) for side in (a, b)) + 1.0)
    table = out[:, None] if out.ndim == 1 else out

    def fill(start: int) -> None:
        _fill(table[start : start + _ROWS_A_TASK], start, out.ndim == 1, a, b, len(symbols), powers, length)

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(fill, range(0, len(out) if out.size else 0, _ROWS_A_TASK)))


@compiled(nogil=True)
def _fill(
    out: np.ndarray, start: int, paired: bool, a: Sequences, b: Sequences, symbols: int, powers: np.ndarray, length: int
) -> None:
    longest = np.diff(a.bounds[start : start + len(out) + 1]).max()
    room = longest * np.diff(b.bounds).max()
    # The places of a symbol in a's sequence, from last to first: `last[symbol]`, then `previous[place]` until -1.
    last, previous = np.full(symbols, -1, np.int32), np.empty(longest, np.int32)
    # For each pair of equal items: their positions, and by length the weight of the chains that end there. Chains of
    # stop items alone are `idle`; they count once they reach another item.
    in_a, in_b = np.empty(room, np.int64), np.empty(room, np.int64)
    chains, idle = np.empty((room, length)), np.empty((room, length))
    for row in range(len(out)):
        low, high = a.bounds[start + row], a.bounds[start + row + 1]
        for i in range(low, high):
            previous[i - low], last[a.symbol[i]] = last[a.symbol[i]], i - low
        for column in range(out.shape[1] if high > low else 0):
            other, total, count = start + row if paired else column, 0.0, 0
            for j in range(b.bounds[other], b.bounds[other + 1]):
                place, earlier = last[b.symbol[j]], count
                while place >= 0:
                    i = low + place
                    here, there, weight = a.position[i], b.position[j], a.weight[i] * b.weight[j]
                    for size in range(length):
                        counted, waiting = 0.0, 0.0 if size else a.opening[i] * b.opening[j]
                        for match in range(earlier if size else 0):
                            if in_a[match] < here:
                                step = powers[here - in_a[match] + there - in_b[match] - 2]
                                counted += step * chains[match, size - 1]
                                waiting += step * idle[match, size - 1]
                        if not a.stop[i]:
                            counted, waiting = counted + waiting, 0.0
                        chains[count, size], idle[count, size] = weight * counted, weight * waiting
                        total += weight * counted * a.closing[i] * b.closing[j]
                    in_a[count], in_b[count] = here, there
                    place, count = previous[place], count + 1
            out[row, column] += total
        for i in range(low, high):
            last[a.symbol[i]] = -1
