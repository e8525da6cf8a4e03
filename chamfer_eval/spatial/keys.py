"""Sort keys: a 32-bit code above a 32-bit row number."""

import numpy as np

from chamfer_eval.arrays import Indices, Keys
from chamfer_eval.spatial.jit import inlined, kernel

HALF = np.uint64(32)
ROW = np.uint64(2**32 - 1)


@inlined
def bit_length(value: int) -> int:
    bits = 0
    while value >> bits:
        bits += 1
    return bits


@kernel
def counting_sort(source: Keys, target: Keys, start: int, stop: int, shift: int, bits: int, edges: Indices) -> None:
    """Copy `source[start:stop]` to the same span of `target`, stably sorted by `bits` bits from `shift` up.

    The keys with digit d end up between `edges[d]` and `edges[d + 1]`.
    """
    low, mask, one = np.uint64(shift), np.uint64((1 << bits) - 1), np.uint64(1)
    for digit in range(np.uint64((1 << bits) + 1)):
        edges[digit] = 0
    for i in range(np.uint64(start), np.uint64(stop)):
        edges[(source[i] >> low & mask) + one] += 1
    edges[0] = offset = start
    for digit in range(one, np.uint64((1 << bits) + 1)):
        edges[digit], offset = offset, offset + edges[digit]
    for i in range(np.uint64(start), np.uint64(stop)):
        key = source[i]
        cursor = (key >> low & mask) + one
        slot = edges[cursor]
        target[np.uint32(slot)], edges[cursor] = key, slot + 1
