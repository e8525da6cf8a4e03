name: pointmap
version: 1
title: Point maps (Pi3)
source: yyfz/Pi3 at 97ce97b, mv_recon/eval.py
fidelity: verified
inputs: point-maps

values:
  radius: 0.1

steps:  # VGGT leaves out the ICP
  - {step: paired, id: umeyama, certain: true}
  - {step: icp, limit: $radius, required: false}

measure:
  normals: estimated

report:
  headline: [accuracy, completeness, normal_consistency]
  labels:
    accuracy: Acc mean
    accuracy_median: Acc med.
    completeness: Comp mean
    completeness_median: Comp med.
    normal_consistency: NC mean
    normal_median: NC med.
  also: [normal_accuracy, normal_completeness, normal_accuracy_median, normal_completeness_median]
  thresholds: [1%]
