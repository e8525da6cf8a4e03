name: pointmap-dtu
extends: pointmap
title: Point maps of DTU (Pi3)
fidelity: specified
unit: mm

values: {radius: 100}
