name: dtu-2dgs
extends: dtu
title: DTU (2DGS)
source: hbb1/2d-gaussian-splatting at 1920a23, scripts/eval_dtu
fidelity: specified

steps:
  - {step: merge-vertices, side: pred, before: lattice}
  - {step: drop-unused, side: pred, before: lattice}
  - {step: cull, frame: normalized, radius: 24, before: lattice}
