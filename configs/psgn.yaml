name: psgn
version: 1
title: Point set generation (Fan et al.)
source: Fan et al. 2017, equations 3 and 4
fidelity: specified

values:
  samples: 1024

steps:  # both scores are sums, so they grow with the number of points
  - {step: sample, count: $samples}

report:
  headline: [chamfer_fan, emd_fan]
  labels: {chamfer_fan: CD, emd_fan: EMD}
  also: [emd]
  thresholds: [1%]
