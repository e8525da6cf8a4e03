name: contour
version: 1
title: Distances between 2D outlines
source: Barrow et al. 1977; Huttenlocher et al. 1993; MONAI (the percentile)
fidelity: ours
inputs: outlines

values:
  samples: 10000

steps:
  - {step: polygon}
  - {step: sample, count: $samples}

report:
  headline: [chamfer_l1, hausdorff, hausdorff_p95]
  thresholds: [1%, 2%]
