name: pcn
version: 1
title: PCN completion (PoinTr's code)
source: yuxumin/PoinTr at 2e53e72, utils/metrics.py
fidelity: specified

values:
  samples: 16384

steps:
  - {step: expect-size, least: 0.3, most: 2}
  - {step: sample, count: $samples}

measure:
  zero_sums: shares-only

report:
  headline: [chamfer_l1, chamfer_sq_added, fscore@0.01]
  labels: {fscore@0.01: F-Score@1%, chamfer_l1: CD-L1 x1000, chamfer_sq_added: CD-L2 x1000}
  thresholds: [0.01]
  mean_by: class
