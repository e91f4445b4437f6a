"""Electrical potentials in a connected graph whose links conduct their rates."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from meshsteer.arrays import Floats, Ints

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
