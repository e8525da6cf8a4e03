name: middlebury
version: 1
title: Middlebury multi-view stereo
source: Seitz et al. 2006; its code is not public
fidelity: specified
unit: mm

steps:  # each side's vertices are measured to the other's triangles
  - {step: expect-size, least: 20, most: 2000}
  - {step: auto-icp, id: align}

measure:
  distance: surface
  tau: 1.25

report:
  headline: [accuracy_p90, recall]
  labels:
    accuracy_p90: Accuracy (mm)
    recall: Completeness (%) [x100]
  thresholds: [1.25]
