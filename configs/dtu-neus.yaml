name: dtu-neus
extends: dtu-2dgs
title: DTU (NeuS, trained without masks)
source: copies of the cleaning script that Totoro97/NeuS links to
fidelity: specified
if_normalized: Pass --transform cameras_sphere.npz as well as --cameras.

steps:
  - {id: cull, frame: world, radius: 50, shape: ellipse, above: 128, border: pixels}
  - {step: largest-component, side: pred, before: lattice}
