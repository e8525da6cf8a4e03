name: replica
version: 1
title: Replica (NICE-SLAM)
source: cvg/nice-slam at 7af15cc, src/tools/cull_mesh.py and eval_recon.py
fidelity: verified
unit: m
gt_pattern: "{scene}_mesh.ply"
wrong_frame: refuse

values:
  samples: 200000

steps:
  - {step: expect-size, least: 1, most: 100}
  - {step: frustum, width: 1200, height: 680, focal: 600}
  - {step: icp, limit: 0.1}  # from vertices to vertices
  - {step: sample, count: $samples}

measure:
  tau: 0.05

report:
  headline: [accuracy, completeness, recall]
  labels:
    accuracy: Acc. (cm) [x100]
    completeness: Comp. (cm) [x100]
    recall: Comp. Ratio (%) [x100]
  also: [precision, fscore]
