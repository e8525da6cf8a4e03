name: shapenet55
extends: pcn
title: ShapeNet-55 and -34 completion (PoinTr's code)
fidelity: specified

values:
  samples: 8192

steps:  # as the data loader does; the prediction is made in that frame
  - {step: normalize, side: gt, to: sphere, centre: centroid, before: expect-size}
  - {id: expect-size, when: never}

report:
  headline: [chamfer_sq_added, chamfer_l1, fscore@0.01]
