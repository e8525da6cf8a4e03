name: dtu-monosdf
extends: dtu-2dgs
title: DTU (MonoSDF)
source: autonomousvision/monosdf, dtu_eval
fidelity: specified

steps:
  - {id: cull, radius: 12}
