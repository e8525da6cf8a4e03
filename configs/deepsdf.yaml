name: deepsdf
version: 1
title: DeepSDF
source: facebookresearch/DeepSDF at 48c19b8, deep_sdf/metrics/chamfer.py
fidelity: verified
wrong_frame: refuse
if_normalized: Pass the shape's file from NormalizationParameters with --transform.

values:
  samples: 30000

steps:
  - {step: deepsdf-frame}
  - {step: sample, count: $samples}

report:
  headline: [chamfer_sq_added]
  labels: {chamfer_sq_added: CD x1000}
  thresholds: [1%]
