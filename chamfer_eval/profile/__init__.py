"""A benchmark is data: YAML, merged with what it extends and what the user sets, then checked and typed."""

from chamfer_eval.profile.document import builtin_names, builtin_text, read_document
from chamfer_eval.profile.resolve import resolve, scene_values, with_settings
from chamfer_eval.profile.schema import Profile

__all__ = ["Profile", "builtin_names", "builtin_text", "read_document", "resolve", "scene_values", "with_settings"]
