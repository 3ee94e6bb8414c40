"""A quick estimate of a front's hypervolume, by how far it reaches along rays from one corner.

The volume is the mean of each reach to the power of the objectives (Zhang and Golovin, 2020).
"""

from typing import NamedTuple

import numpy as np

from ltga.engine.kernels.arrays import Doubles, Longs
from ltga.engine.kernels.compile import inlined, kernel

RAYS = 512
MARGIN = 0.2  # of the front's span, by which the corner lies beyond its worst values
LARGEST = 1e300  # Spans must not overflow.


class Rays(NamedTuple):
    slopes: Doubles  # by objective, then ray: the length of the ray for each unit of the objective
    corner: Doubles
    spans: Doubles
    volumes: Doubles  # by ray
    leaders: Longs  # by ray: the slot of the point that reaches farthest
    lengths: Doubles  # scratch


def slopes_of(objectives: int, count: int, random: np.random.Generator) -> Doubles:
    normals = np.abs(random.normal(size=(objectives, count))) + 1e-9
    slopes: Doubles = np.sqrt((normals * normals).sum(axis=0)) / normals
    return slopes


def rays_to(columns: Doubles, slots: Longs, slopes: Doubles, worst: Doubles) -> Rays:
    """Where all the points are equal in an objective, the `worst` value gives its scale."""
    low, high, worst = np.clip([columns.min(axis=1), columns.max(axis=1), worst], -LARGEST, LARGEST)
    spans = np.where(high > low, high - low, np.where(high > worst, high - worst, np.abs(high) + 1))
    volumes, lengths = np.zeros((2, slopes.shape[1]))
    rays = Rays(
        slopes, low - MARGIN * spans, spans, volumes, slots[:1].repeat(len(volumes)), lengths
    )
    _extend_to_each(rays, columns.T.copy(), slots)
    return rays


def volume(rays: Rays, points: Doubles) -> float:
    """Of other points, in the units of `rays.volumes.sum()`."""
    others = rays._replace(volumes=np.zeros_like(rays.volumes), leaders=rays.leaders.copy())
    _extend_to_each(others, points, np.arange(len(points)))
    return float(others.volumes.sum())


@inlined
def extend(rays: Rays, point: Doubles, slot: int) -> float:
    """Gives the share of the volume that the point adds."""
    lengths = rays.lengths
    lengths[:] = 1e9
    for objective in range(len(point)):
        height = max((point[objective] - rays.corner[objective]) / rays.spans[objective], 0.0)
        slopes = rays.slopes[objective]
        for ray in range(len(lengths)):
            lengths[ray] = min(lengths[ray], height * slopes[ray])
    gain = total = 0.0
    for ray in range(len(lengths)):
        own = lengths[ray] ** len(point)
        if own >= rays.volumes[ray]:
            gain += own - rays.volumes[ray]
            rays.volumes[ray], rays.leaders[ray] = own, slot
        total += rays.volumes[ray]
    return gain / total if gain else 0.0


@kernel
def _extend_to_each(rays: Rays, points: Doubles, slots: Longs) -> None:
    for place in range(len(points)):
        extend(rays, points[place], slots[place])
