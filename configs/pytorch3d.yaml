name: pytorch3d
version: 1
title: PyTorch3D's chamfer_distance
source: facebookresearch/pytorch3d at 9381c40, pytorch3d/loss/chamfer.py
fidelity: verified

values:
  samples: 10000  # the default of sample_points_from_meshes

steps:
  - {step: sample, count: $samples}

report:
  headline: [chamfer_sq_added]
  labels: {chamfer_sq_added: loss}
  thresholds: [1%]
