name: lidar-maicity
extends: lidar
title: MaiCity (SHINE-Mapping)
source: PRBonn/SHINE_mapping at 0fbaf8a, eval/evaluator.py
fidelity: specified

values: {tau: 0.1, drop: 0.2, clamp: 2}
