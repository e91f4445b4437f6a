import numpy as np
import pytest

from meshsteer.diffusion.config import ModelConfig
from meshsteer.diffusion.jobs import make_job
from meshsteer.radio.scene import Scene
from meshsteer.training.examples import model_pairs, whole_graph
from tests.planned import RADIO, layout


@pytest.fixture
def job():
    def make(count, steps=3, seed=0, **rest):
        scene, config = Scene(layout(seed, count, "uniform" if count > 5 else "convoy"), RADIO), ModelConfig()
        graph = whole_graph(scene, *model_pairs(scene, config), config)
        return make_job(graph, 1.0, steps, np.random.default_rng(seed), **rest)

    return make
