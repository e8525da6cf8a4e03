"""Compiled kernels on plain arrays. They load on first use, so that importing this package does not import Numba."""

from typing import TYPE_CHECKING

from chamfer_eval.lazy import lazy_exports

if TYPE_CHECKING:
    from chamfer_eval.spatial.jit import on_compile as on_compile
    from chamfer_eval.spatial.lattice import fill_lattice as fill_lattice
    from chamfer_eval.spatial.lattice import lattice_counts as lattice_counts
    from chamfer_eval.spatial.nearest import search as search
    from chamfer_eval.spatial.neighbours import k_nearest as k_nearest
    from chamfer_eval.spatial.thinning import thin as thin
    from chamfer_eval.spatial.tree import Tree as Tree
    from chamfer_eval.spatial.tree import build_tree as build_tree
    from chamfer_eval.spatial.voxel import voxel_means as voxel_means
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "jit": ["on_compile"],
            "lattice": ["fill_lattice", "lattice_counts"],
            "nearest": ["search"],
            "neighbours": ["k_nearest"],
            "thinning": ["thin"],
            "tree": ["Tree", "build_tree"],
            "voxel": ["voxel_means"],
        },
    )
