name: occnet
version: 1
title: Occupancy Networks (ConvONet's code)
source: autonomousvision/convolutional_occupancy_networks at 838bea5, src/eval.py
fidelity: verified

values:
  samples: 100000

steps:  # the shapes are stored with a longest edge of 1; the papers' unit is a tenth of that
  - {step: expect-size, least: 0.5, most: 2}
  - {step: sample, count: $samples}

measure:
  within: <=
  normals: stored
  open_meshes: counted

report:
  headline: [chamfer_l1, iou, normal_consistency, fscore@0.01]
  labels: {iou: IoU, chamfer_l1: Chamfer-L1 x10, normal_consistency: Normal C., fscore@0.01: F-Score}
  also: [normal_accuracy, normal_completeness]
  thresholds: [0.01, 0.015, 0.02]
  mean_by: class
