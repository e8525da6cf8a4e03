name: what3d
version: 1
title: F-score of Tatarchenko et al.
source: lmb-freiburg/what3d at a182b68, util.py
fidelity: verified

values:
  samples: 10000

steps:  # the shapes lie in a cube of side 1
  - {step: expect-size, least: 0.3, most: 2}
  - {step: sample, count: $samples}

report:
  headline: [fscore@0.01]
  labels: {fscore@0.005: F@0.5%, fscore@0.01: F@1%, fscore@0.02: F@2%, fscore@0.05: F@5%}
  thresholds: [0.005, 0.01, 0.02, 0.05, 0.1, 0.2]
