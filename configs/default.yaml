name: default
version: 1
title: Chamfer distances and F-scores
source: Mescheder et al. 2019 (100,000 samples); Tatarchenko et al. 2019 (thresholds)
fidelity: ours

values:
  samples: auto  # 100,000, or as many as a larger ground-truth cloud has

steps:  # clouds are scored as they are
  - {step: sample, count: $samples}

report:
  headline: [chamfer_l1]
  thresholds: [0.5%, 1%, 2%]
