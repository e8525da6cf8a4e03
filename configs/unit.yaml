name: unit
extends: default
title: Chamfer distances in the ground truth's unit cube
fidelity: ours

steps:
  - {step: normalize, to: cube, before: sample}
