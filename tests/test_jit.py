"""The compiled cache, in a small package that has the real `jit.py`."""

import os
import shutil
import subprocess
import sys

from meshsteer import jit

# Each digit of the answer comes by another kind of import, from a module that has no kernel.
DIGITS = ["direct.py", "whole.py", "dotted.py", "relative.py", "parts/__init__.py", "parts/far.py"]
SOURCES = {
    **dict.fromkeys(DIGITS, "DIGIT = 1\n"),
    "__init__.py": "",
    "unrelated.py": "from meshsteer.direct import DIGIT\n",
    "parts/near.py": "from .far import DIGIT as FAR\n",
    "loop.py": """
import meshsteer.dotted
from meshsteer import whole
from meshsteer.direct import DIGIT
from meshsteer.jit import kernel
from meshsteer.parts import DIGIT as PACKAGE
from meshsteer.parts.near import FAR
from . import relative

@kernel
def digits():
    return DIGIT, whole.DIGIT, meshsteer.dotted.DIGIT, relative.DIGIT, PACKAGE, FAR
""",
}
RUN = "from meshsteer.loop import digits; print(*digits(), 'cached' if digits.stats.cache_hits else 'compiled')"


def test_a_kernel_is_compiled_again_when_what_it_imports_changes_and_only_then(tmp_path):
    package = tmp_path / "meshsteer"
    (package / "parts").mkdir(parents=True)
    shutil.copy(jit.__file__, package)
    for name, source in SOURCES.items():
        (package / name).write_text(source)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def run():
        return subprocess.check_output([sys.executable, "-Bc", RUN], cwd=tmp_path, env=environment, text=True).split()

    expected = ["1"] * len(DIGITS)
    assert run() == [*expected, "compiled"]
    (package / "unrelated.py").write_text("DIGIT = 2\n")
    assert run() == [*expected, "cached"]
    for place, name in enumerate(DIGITS):
        (package / name).write_text("DIGIT = 2\n")
        expected[place] = "2"
        assert run() == [*expected, "compiled"], name
