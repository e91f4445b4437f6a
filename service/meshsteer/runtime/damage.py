"""Reading stored documents, and showing an operator the networks whose documents cannot be read."""

import logging
from collections.abc import Collection
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from meshsteer.control.answers import Summary
from meshsteer.errors import DamagedError, describe
from meshsteer.metrics import Metrics

Document = TypeVar("Document", bound=BaseModel)
log = logging.getLogger(__name__)


def decode(model: type[Document], document: bytes, network: str, part: str) -> Document:
    try:
        return model.model_validate_json(document)
    except ValidationError as error:
        raise DamagedError(network, part, describe(error)) from None


def decode_summary(document: bytes, network: str) -> Summary:
    summary = decode(Summary, document, network, "summary")
    if summary.id != network:
        raise DamagedError(network, "summary", "it is that of another network")
    return summary


class Damage:
    """The networks that this process has found damaged. Each is logged once, and has a series until it is mended."""

    def __init__(self, metrics: Metrics) -> None:
        self._gauge = metrics.network_damaged
        self._parts: dict[str, str] = {}

    def found(self, error: DamagedError) -> None:
        if error.network not in self._parts:
            log.error("a network is damaged", extra={"network": error.network, "cause": str(error)})
            self._gauge.labels(error.network).set(1)
        self._parts[error.network] = error.part

    def clear(self, network: str, only_part: str | None = None) -> None:
        if network in self._parts and only_part in (None, self._parts[network]):
            del self._parts[network]
            self._gauge.remove(network)

    def keep_only(self, networks: Collection[str]) -> None:
        for network in [network for network in self._parts if network not in networks]:
            self.clear(network)
