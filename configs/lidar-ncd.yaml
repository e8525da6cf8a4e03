name: lidar-ncd
extends: lidar
title: Newer College (SHINE-Mapping)
source: PRBonn/SHINE_mapping at 0fbaf8a, eval/evaluator.py
fidelity: specified

values: {tau: 0.2, drop: 0.4, clamp: 2}
