name: lidar
version: 1
title: Lidar maps (SHINE-Mapping)
source: PRBonn/SHINE_mapping at 0fbaf8a, eval/eval_utils.py, with its defaults
fidelity: verified
unit: m
wrong_frame: refuse

values:
  samples: 10000000
  voxel: 0.02
  tau: 0.05
  drop: 0.5
  clamp: 0.5

steps:
  - {step: expect-size, least: 1, most: 10000}
  - {step: crop-box, margin: [0, 0, $voxel]}
  - {step: sample, side: pred, count: $samples}
  - {step: voxel, size: $voxel}

measure:
  accuracy_cutoff: {limit: $drop, rule: drop, shares: true}
  completeness_cutoff: {limit: $clamp, rule: clamp, shares: true}
  tau: $tau

report:
  headline: [chamfer_l1, fscore]
  labels:
    completeness: Comp. (cm) [x100]
    accuracy: Acc. (cm) [x100]
    chamfer_l1: C-L1 (cm) [x100]
    chamfer_rms: C-L2 (cm) [x100]
    precision: Precision x100
    recall: Recall x100
    fscore: F-score x100
