import pytest
import torch

from meshsteer.training.data import write_networks


@pytest.fixture(scope="session")
def data_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("networks") / "data.jsonl"
    list(write_networks(path, 60, moves_a_node=100))
    return path


@pytest.fixture(autouse=True)
def _whole_floats():
    """Training flushes subnormal floats to zero on its thread, and Hypothesis refuses to run there."""
    yield
    torch.set_flush_denormal(False)
