name: scannet
version: 1
title: ScanNet (Atlas), for a mesh re-fused from rendered depth
source: magicleap/Atlas at bee3ddb, atlas/evaluation.py
fidelity: verified
unit: m
gt_pattern: "{scene}/*_vh_clean_2.ply"
wrong_frame: refuse

values:
  voxel: 0.02

steps:  # a mesh is scored by its vertices
  - {step: expect-size, least: 1, most: 100}
  - {step: voxel, size: $voxel}

measure:
  tau: 0.05

report:
  headline: [fscore, precision, recall, accuracy, completeness]
  labels: {accuracy: Acc, completeness: Comp, precision: Prec, recall: Recall, fscore: F-score}
