"""How hot loops are compiled. Compiled code allocates nothing: callers pass in every array."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., object])

# No reference counts, which cost more than the loops do. Sums may be reordered, but infinity keeps its meaning.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "fastmath": {"reassoc", "contract", "arcp", "nsz"}}


def _cache_folder() -> Path:
    """Named for all compiled sources together, since numba misses edits to a callee in another file."""
    package = Path(__file__).parent
    sources = (path.read_bytes() for path in sorted(package.rglob("*.py")))
    digest = hashlib.sha256(b"".join(source for source in sources if b"from meshsteer.jit import" in source))
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("meshsteer")
    return Path(root) / digest.hexdigest()[:16]


_CACHE_FOLDER = str(_cache_folder())


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is kept on disk if a folder can be written."""
    compiled = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    others_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CACHE_FOLDER
    try:
        compiled.enable_caching()
    except RuntimeError:
        pass  # nowhere to write: compile at each start
    finally:
        numba.config.CACHE_DIR = others_folder
    return cast(Function, compiled)


def inner(function: Function) -> Function:
    """Compile a function that only kernels call. Leaving out its Python wrapper shortens the first start."""
    return cast(Function, numba.extending.register_jitable(no_cfunc_wrapper=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """As `inner`, for small functions in the hottest loops."""
    compile_ = numba.extending.register_jitable(no_cfunc_wrapper=True, forceinline=True, **_OPTIONS)
    return cast(Function, compile_(function))
