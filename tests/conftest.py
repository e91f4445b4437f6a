"""Fixtures that start the real service and its databases. `tests.support` has their parts."""

import os
import secrets
from contextlib import suppress

import pytest

from tests.support.networks import SETTINGS
from tests.support.postgres import find_programs, running_postgres
from tests.support.services import running_service
from tests.support.transports import Grpc, RefusedError, Rest


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """One service with default settings, shared by all tests. It has `url` and `grpc_target`."""
    with running_service(tmp_path_factory.mktemp("service")) as running:
        yield running


@pytest.fixture(params=[Rest, Grpc], ids=["rest", "grpc"])
def transport(request):
    return request.param


@pytest.fixture
def api(service, transport):
    with transport(service) as connected:
        yield connected


@pytest.fixture
def network(service):
    """The id of a new, empty network on the shared service."""
    name = f"net-{secrets.token_hex(4)}"
    with Rest(service) as rest:
        rest.put_network(network=name, **SETTINGS)
        yield name
        with suppress(RefusedError):
            rest.delete_network(network=name)


@pytest.fixture(scope="session")
def postgres():
    if not find_programs():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL's server is not installed")
    with running_postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    """The settings that choose an empty database of each kind."""
    return {} if request.param == "sqlite" else {"database_url": request.getfixturevalue("postgres").new_database()}
