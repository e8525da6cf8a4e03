"""Compiled kernels on plain arrays. They load on first use, so that importing this package does not import Numba."""

from typing import TYPE_CHECKING

from chamfer_eval.lazy import lazy_exports

if TYPE_CHECKING:
    from chamfer_eval.spatial.auction import transport as transport
    from chamfer_eval.spatial.beams import follow_beams as follow_beams
    from chamfer_eval.spatial.enclosure import inside as inside
    from chamfer_eval.spatial.faces import fill_cosines as fill_cosines
    from chamfer_eval.spatial.faces import place_on_faces as place_on_faces
    from chamfer_eval.spatial.frusta import in_any_view as in_any_view
    from chamfer_eval.spatial.jit import on_compile as on_compile
    from chamfer_eval.spatial.lattice import fill_lattice as fill_lattice
    from chamfer_eval.spatial.lattice import lattice_counts as lattice_counts
    from chamfer_eval.spatial.nearest import Matches as Matches
    from chamfer_eval.spatial.nearest import search as search
    from chamfer_eval.spatial.neighbours import k_nearest as k_nearest
    from chamfer_eval.spatial.patches import Patches as Patches
    from chamfer_eval.spatial.patches import patches_around as patches_around
    from chamfer_eval.spatial.patches import probe as probe
    from chamfer_eval.spatial.thinning import thin as thin
    from chamfer_eval.spatial.tree import Tree as Tree
    from chamfer_eval.spatial.tree import build_tree as build_tree
    from chamfer_eval.spatial.tree import build_trees as build_trees
    from chamfer_eval.spatial.triangles import Triangles as Triangles
    from chamfer_eval.spatial.triangles import index_triangles as index_triangles
    from chamfer_eval.spatial.triangles import nearest_triangles as nearest_triangles
    from chamfer_eval.spatial.voxel import sum_of_shares as sum_of_shares
    from chamfer_eval.spatial.voxel import voxel_means as voxel_means
    from chamfer_eval.spatial.voxel import voxel_numbers as voxel_numbers
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "auction": ["transport"],
            "beams": ["follow_beams"],
            "enclosure": ["inside"],
            "faces": ["fill_cosines", "place_on_faces"],
            "frusta": ["in_any_view"],
            "jit": ["on_compile"],
            "lattice": ["fill_lattice", "lattice_counts"],
            "nearest": ["Matches", "search"],
            "neighbours": ["k_nearest"],
            "patches": ["Patches", "patches_around", "probe"],
            "thinning": ["thin"],
            "tree": ["Tree", "build_tree", "build_trees"],
            "triangles": ["Triangles", "index_triangles", "nearest_triangles"],
            "voxel": ["sum_of_shares", "voxel_means", "voxel_numbers"],
        },
    )
