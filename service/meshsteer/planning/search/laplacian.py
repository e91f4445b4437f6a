"""Electrical potentials in a connected graph whose links conduct their rates."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from meshsteer.arrays import Floats, Ints

_PROBES = 8
_MOST_DENSE_NODES = 100


def laplacian_solver(size: int, ends: Ints, weight: Floats) -> Callable[[Floats], Floats]:
    """The pseudo-inverse of the Laplacian, as a function from currents [nodes, k] to potentials."""
    a, b = ends.T
    # Grounding one node makes the matrix regular, and changes nothing for currents that sum to zero.
    values = np.concatenate([weight, weight, -weight, -weight, weight[:1]])
    rows, columns = np.concatenate([a, b, a, b, [0]]), np.concatenate([a, b, b, a, [0]])
    if size <= _MOST_DENSE_NODES:
        solve = np.linalg.inv(np.bincount(rows * size + columns, values, size**2).reshape(size, size)).dot
    else:
        solve = splu(sparse.csc_array((values, (rows, columns)))).solve

    def potentials(currents: Floats) -> Floats:
        solved = solve(currents - currents.sum(0) / size)
        return np.asarray(solved - solved.sum(0) / size)

    return potentials


def resistance_kernels(
    ends: Ints, weight: Floats, rows: Ints, charge: Floats, pair_weight: float
) -> tuple[Floats, float, float]:
    """G and G D G between some nodes [2, rows, rows], trace(G D), and the log of the tree count less a constant.

    G is the Laplacian's pseudo-inverse, and D is `pair_weight` times the identity, plus charge charge'.
    """
    size = len(charge)
    solve = laplacian_solver(size, ends, weight)
    solved = solve(np.column_stack([np.arange(size)[:, None] == rows, charge]))
    columns, potential = solved[:, :-1], solved[:, -1]
    if len(rows) == size:
        trace, log_trees = np.trace(columns), -np.linalg.slogdet(columns + 1 / size)[1]
    else:
        probes = np.random.default_rng(0).choice([-1.0, 1.0], (size, _PROBES))  # Hutchinson's estimate
        trace = (probes * solve(probes)).sum() / _PROBES
        log_trees = 0.0  # the scores of two patches are never compared
    spread = pair_weight * columns.T @ columns + np.outer(potential[rows], potential[rows])
    return np.stack([columns[rows], spread]), float(pair_weight * trace + charge @ potential), float(log_trees)
