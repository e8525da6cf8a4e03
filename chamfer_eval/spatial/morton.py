"""Sort points along a Morton curve."""

import numpy as np

from chamfer_eval.arrays import Floats, Indices, Keys
from chamfer_eval.spatial.jit import kernel, signed, unsigned
from chamfer_eval.spatial.keys import HALF, ROW, bit_length, counting_sort
from chamfer_eval.spatial.lanes import greater, lesser

DIGIT_BITS = 15
_CELLS = 1 << 10  # along each axis, so that a code has two digits
_SPREAD = np.array([int(f"{cell:b}", 8) for cell in range(_CELLS)], np.uint64)  # bit i moves to bit 3i


@kernel
def morton_sort(points: Floats, keys: Keys, start: int, stop: int, spare: Keys, outer: Indices, inner: Indices) -> None:
    """Code `keys[start:stop]` afresh within their own bounding cube, and sort them.

    Each code keeps only the bits that the local density calls for, so two passes of a counting sort suffice.
    """
    x0 = y0 = z0 = np.inf
    x1 = y1 = z1 = -np.inf
    for i in range(unsigned(start), unsigned(stop)):
        row = keys[i] & ROW
        x, y, z = points[row, 0], points[row, 1], points[row, 2]
        x0, y0, z0 = lesser(x, x0), lesser(y, y0), lesser(z, z0)
        x1, y1, z1 = greater(x, x1), greater(y, y1), greater(z, z1)

    scale = (_CELLS - 0.5) / greater(greater(x1 - x0, y1 - y0), z1 - z0)
    for i in range(unsigned(start), unsigned(stop)):
        row = keys[i] & ROW
        if scale < np.inf:
            code = _SPREAD[np.uint32((points[row, 0] - x0) * scale)] << unsigned(2)
            code |= _SPREAD[np.uint32((points[row, 1] - y0) * scale)] << unsigned(1)
            code |= _SPREAD[np.uint32((points[row, 2] - z0) * scale)]
        else:  # copies of one point, which any division serves
            code = unsigned((signed(i) - start) * _CELLS**3 // (stop - start))
        keys[i] = code << HALF | row

    coarse = min(max(bit_length(stop - start) - 5, 3), DIGIT_BITS)
    counting_sort(keys, spare, start, stop, 62 - coarse, coarse, outer)
    for digit in range(1 << coarse):
        first, last = signed(outer[digit]), signed(outer[digit + 1])
        if first < last:
            fine = min(bit_length(last - first) + 1, DIGIT_BITS)
            counting_sort(spare, keys, first, last, 62 - coarse - fine, fine, inner)
            sorted_bits = unsigned(-1 << 62 - coarse - fine) | ROW
            for i in range(unsigned(first), unsigned(last)):
                keys[i] &= sorted_bits
