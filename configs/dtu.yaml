name: dtu
version: 1
title: DTU (DTUeval-python)
source: jzhangbs/DTUeval-python at 45b4fec; without a scan, Aanæs et al. 2016
fidelity: verified
unit: mm
dataset: dtu
wrong_frame: refuse
if_normalized: Pass --transform cameras.npz, or use --profile dtu-2dgs --cameras cameras.npz to cull as well.

values:
  spacing: 0.2
  patch: 60
  cutoff: 20

steps:
  - {step: check-size, side: gt, spacing: $spacing, spacings: 100}
  - {step: lattice, spacing: $spacing, box_margin: $patch}
  - {step: thin, side: pred, spacing: $spacing}
  # An official scan is thinned already.
  - {step: thin, id: thin-gt, side: gt, spacing: $spacing, when: no-scene}
  - {step: dtu-box, side: pred, margin: $patch, when: scene}
  - {step: dtu-mask, side: pred, ties: even, when: scene}
  - {step: dtu-plane, side: gt, when: scene}

measure:
  accuracy_cutoff: {limit: $cutoff, rule: drop}
  completeness_cutoff: {limit: $cutoff, rule: drop}

report:
  headline: [chamfer_l1, accuracy, completeness]
  labels: {chamfer_l1: overall}
  thresholds: [0.5, 1, 2]

splits:
  surface: [24, 37, 40, 55, 63, 65, 69, 83, 97, 105, 106, 110, 114, 118, 122]
  mvs: [1, 4, 9, 10, 11, 12, 13, 15, 23, 24, 29, 32, 33, 34, 48, 49, 62, 75, 77, 110, 114, 118]
