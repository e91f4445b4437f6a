"""The shape of a model, and the manifest that is stored beside its weights."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from meshsteer.diffusion.graph import PEERS_A_PORT

FORMAT_VERSION = 1
MANIFEST_FILE, ONNX_FILE, WEIGHTS_FILE = "manifest.json", "netdiff.onnx", "netdiff.safetensors"


class ModelConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    width: int = 32
    blocks: int = 4
    heads: int = 2
    cam: Literal["off", "sum", "softmax"] = "sum"
    """How the CAM tokens attend: `sum` is the paper's equation 4, with no softmax."""
    sector_features: bool = True
    """The paper's sector counts and link angles, and attention by antenna instead of by node."""
    radio_features: bool = True
    """Interference, resistance and ranks, in place of coordinates and headings."""
    all_pairs: bool = False
    """Every pair of nodes, in range or not, instead of the planner's candidates."""
    link_surplus: float = 1.0
    """How many times as dense as the data the noise is."""

    @property
    def peers_a_port(self) -> int:
        return PEERS_A_PORT * (1 + self.all_pairs) * (1 if self.sector_features else 3)


class Manifest(BaseModel):
    format_version: Literal[1]
    model: ModelConfig
    parameters: int
    sha256: dict[str, str]
    """Of each file of weights."""
    training: dict[str, object]
    """How the weights were made, for the record."""
