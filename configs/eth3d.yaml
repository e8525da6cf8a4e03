name: eth3d
version: 1
title: ETH3D multi-view stereo
source: ETH3D/multi-view-evaluation at 0daa4f4
fidelity: verified
unit: m
gt_pattern: "{scene}/dslr_scan_eval/scan_alignment.mlp"
wrong_frame: refuse

steps:  # nothing is thinned: the shares are averaged within voxels instead
  - {step: expect-size, least: 1, most: 10000}

measure:
  within: <=

report:
  headline: [eth3d_fscore@0.02, eth3d_accuracy@0.02, eth3d_completeness@0.02]
  labels:
    eth3d_accuracy@0.02: Accuracy 2 cm x100
    eth3d_completeness@0.02: Completeness 2 cm x100
    eth3d_fscore@0.02: F1 2 cm x100
  also: [eth3d_accuracy, eth3d_completeness, eth3d_fscore]
  thresholds: [0.01, 0.02, 0.05, 0.1, 0.2, 0.5]
