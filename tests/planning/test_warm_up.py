"""A kernel that the warm-up misses would be compiled while a caller waits."""

import gc
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from numba.core.registry import CPUDispatcher

from meshsteer.diffusion.loading import load_sampler
from meshsteer.planning.constraints import Constraints
from meshsteer.planning.options import Options
from meshsteer.planning.planner import Planner
from meshsteer.planning.problem import Previous, Problem
from meshsteer.radio.settings import Radio
from meshsteer.simulation.layouts import displaced, random_layout


def compiled():
    kernels = (each for each in gc.get_objects() if type(each) is CPUDispatcher)
    return {(each.__name__, str(signature)) for each in kernels for signature in each.signatures}


def compiled_late():
    planner, rng, options = Planner(load_sampler()), np.random.default_rng(0), Options(effort="fast")
    planner.warm_up()
    early = compiled()
    for count, channels, gateways in ((2, 1, []), (20, 3, ["n0000"]), (200, 2, [])):
        nodes, radio = random_layout(rng, count), Radio(max_range_m=2000, channels=channels)
        constraints = Constraints(gateways=gateways, traffic="gateways") if gateways else Constraints()
        previous = Previous(nodes, planner.plan(Problem(radio, nodes, options, constraints)).plan)
        planner.plan(Problem(radio, displaced(rng, nodes, 0.05), options, constraints, previous=previous))
    return len(early) > 10, [name for name, _ in compiled() - early]


def test_the_warm_up_compiles_every_kernel():
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        assert fresh.submit(compiled_late).result() == (True, [])
