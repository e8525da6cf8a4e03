"""Workloads, and the timing of chamfer-eval beside its peers."""
