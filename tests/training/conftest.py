import pytest

from meshsteer.training.data import write_lessons


@pytest.fixture(scope="session")
def data_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("lessons") / "data.jsonl"
    list(write_lessons(path, 60, moves_a_node=100))
    return path
