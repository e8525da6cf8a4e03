"""A stand-in for a preprocessed DTU scan: `cameras.npz`, and masks that show the object."""

from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.make_workloads import Array, carry, polar, unit

TO_WORLD = np.array([[64, 0, 0, 20], [0, 64, 0, -35], [0, 0, 64, 640], [0, 0, 0, 1.0]])


def write_views(folder: Path, scan: Array, count: int, size: tuple[int, int]) -> Path:
    """Cameras above the scan, whose images clip its corners. The masks' rims are dim, as after resizing."""
    (folder / "mask").mkdir(parents=True)
    centre, (width, height), arrays = TO_WORLD[:3, 3], size, {}
    reach = np.ptp(scan, axis=0).max()
    foreground = scan[scan[:, 2] > scan[:, 2].min() + 0.01 * reach]
    lens = np.array([[1.9 * width, 0, width / 2 + 3], [0, 1.9 * width, height / 2 - 2], [0, 0, 1]])
    for view, back in enumerate(polar(np.linspace(0.4, 1.1, count), np.linspace(0, 9, count))):
        right = unit(np.cross([[0, 0, 1]], back))[0]
        turn, camera = np.array([right, np.cross(right, back), -back]), np.eye(4)
        camera[:3] = lens @ np.column_stack([turn, -turn @ (centre + 2.5 * reach * back)])
        arrays |= {f"world_mat_{view}": camera, f"scale_mat_{view}": TO_WORLD}
        pixels = carry(foreground, camera)
        columns, rows = np.rint(pixels[:, :2] / pixels[:, 2:]).astype(int).clip(1, [width - 2, height - 2]).T
        mask = np.zeros((height, width, 3), np.uint8)
        mask[rows + 1, columns + 1] = 100
        mask[rows, columns] = 255
        Image.fromarray(mask).save(folder / f"mask/{view:03}.png")
    np.savez(folder / "cameras.npz", **arrays)
    return folder / "cameras.npz"
