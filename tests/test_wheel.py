"""The wheel, away from the checkout and without torch."""

import subprocess
import sys
import zipfile

import httpx

from tests.support.networks import grid
from tests.support.services import served


def test_the_wheel_serves_with_its_own_model_and_no_torch(tmp_path, pytestconfig, monkeypatch):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=pytestconfig.rootpath, check=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    for training_only in ("torch", "safetensors", "onnx", "onnxscript"):
        (site / f"{training_only}.py").write_text("import os; os.abort()")
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.chdir(tmp_path)
    found = subprocess.check_output([sys.executable, "-c", "import meshsteer; print(meshsteer.__file__)"], text=True)
    assert found.startswith(str(site))

    with served(tmp_path / "data") as server, httpx.Client(base_url=server.url, timeout=60) as http:
        plan = http.post("/v1/plan", json={"radio": {"max_range_m": 2000}, "nodes": grid(4)}).json()
        assert (plan["method"], len(plan["islands"])) == ("diffusion", 1)
        assert "<canvas" in http.get("/").text
