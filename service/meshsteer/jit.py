"""How hot loops are compiled. Compiled code allocates nothing: callers pass in every array."""

import ast
import functools
import hashlib
import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., object])

# No reference counts, which cost more than the loops do. Sums may be reordered, but infinity keeps its meaning.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "fastmath": {"reassoc", "contract", "arcp", "nsz"}}
_IMPORT_ROOT = Path(__file__).parents[1]


@functools.cache
def _imports(source: Path) -> set[Path]:
    """The files of this package that a file imports."""
    names: list[str] = []
    for node in ast.walk(ast.parse(source.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            package = ".".join(source.relative_to(_IMPORT_ROOT).parts[: -node.level]) + "." if node.level else ""
            module = f"{package}{node.module or ''}".rstrip(".")
            names += [module, *(f"{module}.{alias.name}" for alias in node.names)]
    stems = [_IMPORT_ROOT.joinpath(*name.split(".")) for name in names if name.split(".")[0] == __package__]
    return {path for stem in stems for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()}


@functools.cache
def _cache_folder(source: Path) -> Path:
    """Named for a file and all that it imports, however indirectly.

    Numba builds constants, callees and the fields of tuples into a kernel, but watches only the kernel's own file.
    """
    visible = {source}
    while found := {path for seen in visible for path in _imports(seen)} - visible:
        visible |= found
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(visible)))
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("meshsteer")
    return Path(root) / digest.hexdigest()[:16]


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is kept on disk if a folder can be written."""
    compiled = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
    folder = _cache_folder(Path(inspect.getfile(function)))
    others_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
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
