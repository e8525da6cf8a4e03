name: meshrcnn
version: 1
title: Mesh R-CNN
source: facebookresearch/meshrcnn at 2c6ecbe, meshrcnn/utils/metrics.py
fidelity: verified

values:
  samples: 10000

steps:
  - {step: normalize, to: cube, size: 10}
  - {step: sample, count: $samples}

report:
  headline: [chamfer_sq_added, normal_consistency, fscore@0.3]
  labels:
    chamfer_sq_added: Chamfer
    normal_consistency: Normal
    fscore@0.1: F1@0.1 x100
    fscore@0.3: F1@0.3 x100
    fscore@0.5: F1@0.5 x100
  also: [normal_signed]
  thresholds: [0.1, 0.2, 0.3, 0.4, 0.5]
