name: dtu-matlab
extends: dtu
title: DTU (official MATLAB code)
source: PointCompareMain.m, MaxDistCP.m and ComputeStat_web.m of the DTU evaluation code
fidelity: specified

steps:
  # The box limits the queries of both directions, instead of the prediction.
  - {id: dtu-box, when: never}
  - {step: dtu-blocks, size: $patch, when: scene, before: dtu-mask}
  - {id: dtu-mask, ties: up}

report:
  headline: [chamfer_l1, accuracy, completeness, accuracy_median, completeness_median]
