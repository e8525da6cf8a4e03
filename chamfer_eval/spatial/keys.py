"""Sort keys: a 32-bit code above a 32-bit row number."""

import numpy as np

from chamfer_eval.arrays import Indices, Keys
from chamfer_eval.spatial.jit import inlined, kernel, unsigned

HALF = unsigned(32)
ROW = unsigned(2**32 - 1)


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
    low, mask, one = unsigned(shift), unsigned((1 << bits) - 1), unsigned(1)
    for digit in range(unsigned((1 << bits) + 1)):
        edges[digit] = 0
    for i in range(unsigned(start), unsigned(stop)):
        edges[(source[i] >> low & mask) + one] += 1
    edges[0] = offset = start
    for digit in range(one, unsigned((1 << bits) + 1)):
        edges[digit], offset = offset, offset + edges[digit]
    for i in range(unsigned(start), unsigned(stop)):
        key = source[i]
        cursor = (key >> low & mask) + one
        slot = edges[cursor]
        target[np.uint32(slot)], edges[cursor] = key, slot + 1
