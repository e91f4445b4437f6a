"""Loading the planner that the service runs."""

import logging
from dataclasses import dataclass

from meshsteer.diffusion.loading import DeviceUnavailableError, ModelUnavailableError, load_sampler
from meshsteer.errors import StartError
from meshsteer.metrics import Metrics
from meshsteer.planning.planner import Planner
from meshsteer.settings import Settings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Engine:
    planner: Planner
    backend: str = "none"
    """`none` if there is no model, and plans fall back to search."""
    device: str = "cpu"
    """The one really in use."""


def load_engine(settings: Settings, metrics: Metrics) -> Engine:
    """Blocks until the planner is warm."""
    try:
        sampler = load_sampler(settings.backend, settings.device, settings.model_dir, metrics.batch_size.observe)
        engine = Engine(Planner(sampler), sampler.backend, sampler.device)
    except DeviceUnavailableError as error:
        raise StartError(str(error)) from error
    except ModelUnavailableError as error:
        log.error("no model, so plans fall back to search", extra={"cause": str(error)})
        engine = Engine(Planner(None))
    engine.planner.warm_up()
    return engine
