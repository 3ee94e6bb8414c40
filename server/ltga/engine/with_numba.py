"""The public names that load numba."""

from ltga.engine.algorithms.catalogue import algorithms_with as algorithms_with
from ltga.engine.driver.memory import estimate_memory as estimate_memory
from ltga.engine.driver.resolve import resolve as resolve
from ltga.engine.driver.run import run as run
from ltga.engine.kernels.compile import kernel as kernel
from ltga.engine.linkage.metric import ClusterMetric as ClusterMetric
from ltga.engine.linkage.metric import PairMetric as PairMetric
from ltga.engine.linkage.sample import Sample as Sample
from ltga.engine.linkage.structure import Groups as Groups
from ltga.engine.linkage.structure import Structure as Structure
from ltga.engine.loading.entry_points import build_problem as build_problem
from ltga.engine.loading.entry_points import load_metric as load_metric
from ltga.engine.loading.entry_points import load_problem as load_problem
from ltga.engine.loading.listing import list_plugins as list_plugins
from ltga.engine.warming import warm_up as warm_up
