name: tnt-2dgs
extends: tnt
title: Tanks and Temples (2DGS, GOF)
source: hbb1/2d-gaussian-splatting at 1920a23, scripts/eval_tnt
fidelity: specified

steps:
  - {step: merge-vertices, side: pred, before: crop-gt}
  - {step: drop-unused, side: pred, before: crop-gt}
  - {step: centroids, side: pred, before: crop-gt}
  - {id: start, video_above: null}
