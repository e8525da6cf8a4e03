name: image-to-3d
version: 1
title: Image to 3D, in any pose and size
source: ours, since the field has no standard; after ZeroShape and TripoSR
fidelity: ours

values:
  samples: 100000

steps:
  - {step: normalize, to: cube, by: each}
  - {step: global, id: align, features: false}
  - {step: sample, count: $samples}

report:
  headline: [chamfer_l1, fscore@0.02]
  labels: {chamfer_l1: CD, fscore@0.01: F@0.01, fscore@0.02: F@0.02, fscore@0.05: F@0.05}
  thresholds: [0.01, 0.02, 0.05]
