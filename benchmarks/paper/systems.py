"""The learned systems under comparison: one recipe, changed one way each."""

from meshsteer.training.recipes import PAPER, SHIPPED, Recipe

UPDATES = 1500
NETWORKS = 6000

_BASE = SHIPPED.model_copy(update={"updates": UPDATES})
_NO_LOSSES = {"parity_weight": 0.0, "sector_weight": 0.0, "cosine_weight": 0.0}
_PAPER_LOSSES = {name: getattr(PAPER, name) for name in _NO_LOSSES}
_NO_FEATURES = {"radio_features": False, "sector_features": False}


def _changed(model: dict[str, object] | None = None, **recipe: object) -> Recipe:
    return _BASE.model_copy(update={"model": _BASE.model.model_copy(update=model), **recipe})


MODELS = {
    "NetDiff": _BASE,
    "NetDiff, the paper's features only": _changed({"radio_features": False}),
    "NetDiff (no features)": _changed(_NO_FEATURES, **_NO_LOSSES),
    "DDPM-GT": _changed(_NO_FEATURES | {"cam": "off"}, **_NO_LOSSES),
    "GraphVAE": _changed(_NO_FEATURES | {"cam": "off"}, kind="graph_vae", **_NO_LOSSES),
    "GT-VAE": _changed(_NO_FEATURES | {"cam": "off"}, kind="transformer_vae", **_NO_LOSSES),
}
ABLATIONS = {
    "No added losses": _changed(**_NO_LOSSES),
    "Added losses at full weight": _changed(**_PAPER_LOSSES),
    "CAM tokens off": _changed({"cam": "off"}),
    "CAM tokens with softmax": _changed({"cam": "softmax"}),
    "Noise with extra links": _changed({"link_surplus": PAPER.model.link_surplus}),
    "Trained on 16 nodes alone": _changed(only_size=16),
}
AT_32_NODES = (*MODELS, "Trained on 16 nodes alone")
