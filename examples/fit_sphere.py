"""Deform a sphere into a target shape by gradient descent: python examples/fit_sphere.py TARGET OUT.ply"""

import sys

import numpy as np
import torch
import trimesh

import chamfer_eval as ce
from chamfer_eval.torch import chamfer_loss


def fit_sphere(target: np.ndarray, steps: int = 300) -> trimesh.Trimesh:
    centre = target.mean(axis=0)
    radius = np.linalg.norm(target - centre, axis=1).mean()
    goal = torch.tensor((target - centre) / radius)
    sphere = trimesh.creation.icosphere(subdivisions=4)
    start, edges = torch.tensor(sphere.vertices), torch.tensor(sphere.edges_unique)
    offsets = torch.zeros_like(start, requires_grad=True)
    optimizer = torch.optim.Adam([offsets], lr=0.01)
    for _ in range(steps):
        distance, _ = chamfer_loss((start + offsets)[None], goal[None])
        roughness = offsets[edges].diff(dim=1).square().sum(dim=2).mean()  # without it, the mesh crumples
        optimizer.zero_grad()
        (distance + roughness).backward()
        optimizer.step()
    return trimesh.Trimesh((start + offsets).detach().numpy() * radius + centre, sphere.faces)


if __name__ == "__main__":
    target = ce.load(sys.argv[1])
    mesh = fit_sphere(target.points)
    mesh.export(sys.argv[2])
    print(f"chamfer_l1 {ce.evaluate(mesh, target).metrics['chamfer_l1']:.4g}")
