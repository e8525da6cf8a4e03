name: tnt
version: 1
title: Tanks and Temples
source: isl-org/TanksAndTemples at 3c2c212, python_toolbox/evaluation
fidelity: verified
dataset: tnt
wrong_frame: refuse
if_normalized: Pass its cameras with --trajectory, or its matrix with --transform.

values:
  tau: scene  # the scene's own, or else --tau

steps:  # a mesh is scored by its vertices
  - {step: crop, id: crop-gt, side: gt, when: scene}
  - {step: tnt-start, id: start, limit: 0.2, rounds: 100000, video_above: 1600, when: scene}

  # The toolbox means to allow 20 iterations, but passes 20 as the tolerance of the RMSE.
  # So each stage stops as soon as its number of pairs does.
  - step: icp
    id: icp-1
    when: scene
    using: [{step: crop, side: pred}, {step: voxel, size: $tau}]
    limit: $tau * 80
    scale: true
    rmse_change: 20
  - step: icp
    id: icp-2
    when: scene
    using: [{step: crop, side: pred}, {step: voxel, size: $tau / 2}]
    limit: $tau * 20
    scale: true
    rmse_change: 20
  - step: icp
    id: icp-3
    when: scene
    using: [{step: crop, side: pred}, {step: stride, count: 4000000}]
    limit: $tau * 2
    scale: true
    rmse_change: 20
  - {step: check-fit, when: scene}

  - {step: crop, side: pred, when: scene}
  - {step: voxel, size: $tau / 2}

measure:
  tau: $tau

report:
  headline: [fscore, precision, recall]

splits:
  surface: [Barn, Caterpillar, Courthouse, Ignatius, Meetingroom, Truck]  # Church's images and poses do not match
  training: [Barn, Caterpillar, Church, Courthouse, Ignatius, Meetingroom, Truck]
