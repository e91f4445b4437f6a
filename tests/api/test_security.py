"""Tokens, TLS, and web pages."""

import ssl
import stat

import grpc
import httpx
import pytest
import trustme

from meshsteer.api.access import Access
from meshsteer.api.operations import OPERATIONS, WATCH
from meshsteer.errors import StartError, UnauthenticatedError
from meshsteer.settings import Settings
from meshsteer.v1.meshsteer_pb2 import ReportRequest
from tests.support.networks import SETTINGS, square
from tests.support.services import running_service
from tests.support.transports import Grpc, RefusedError, Rest, grpc_refusals

TOKENS = "# who may do what\nreader read\nreporter report\n\nscoped admin mine also-mine\n"
NEED_REPORT = {"report", "remove_node"}
NEED_ADMIN = {"put_network", "delete_network", "put_constraints", "edit_constraints", "adopt", "replan"}


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guarded")
    (folder / "tokens").write_text(TOKENS)
    with running_service(folder, token="boss", token_file=folder / "tokens") as service, Rest(service, "boss") as rest:
        for network in "mine", "theirs":
            rest.put_network(network=network, **SETTINGS)
        yield service


def refused(api, status, network="absent"):
    """The operations that answer with this status."""
    names = set()
    for operation in OPERATIONS:
        fields = {
            "network": network,
            "node": "a",
            "format": "netjson",
            "radio": {"max_range_m": 1},
            "nodes": [],
            "links": [],
        }
        fields = {name: fields[name] for name, field in operation.request.model_fields.items() if field.is_required()}
        try:
            if operation is WATCH:
                with api.watch(**fields) as events:
                    next(events)
            else:
                api.call(operation, **fields)
        except RefusedError as refusal:
            names |= {operation.name} if str(refusal).startswith(status) else set()
    return names


@pytest.mark.parametrize("token", [None, "wrong"])
def test_every_operation_needs_a_known_token(guarded, transport, token):
    with transport(guarded, token) as api:
        assert refused(api, "UNAUTHENTICATED") == {operation.name for operation in OPERATIONS}


@pytest.mark.parametrize(
    ("token", "denied"), [("reader", NEED_REPORT | NEED_ADMIN), ("reporter", NEED_ADMIN), ("boss", set())]
)
def test_a_role_allows_just_its_operations(guarded, transport, token, denied):
    with transport(guarded, token) as api:
        assert refused(api, "PERMISSION_DENIED") == denied


def test_a_token_may_be_limited_to_networks(guarded, transport):
    with transport(guarded, "scoped") as api:
        assert refused(api, "PERMISSION_DENIED", "theirs") == {each.name for each in OPERATIONS} - {
            "plan",
            "list_networks",
        }
        assert api.report(network="mine", nodes=square())["network"] == "mine"
        assert [summary["id"] for summary in api.list_networks()["networks"]] == ["mine"]


@pytest.mark.parametrize(
    ("token", "status"), [(None, "UNAUTHENTICATED"), ("reader", "PERMISSION_DENIED"), ("scoped", "PERMISSION_DENIED")]
)
def test_a_report_stream_is_guarded_alike(guarded, token, status):
    with Grpc(guarded, token) as rpc, pytest.raises(RefusedError, match=status), grpc_refusals():
        next(rpc.stub.StreamReports(iter([ReportRequest(network="theirs")]), **rpc.options))


def test_only_pages_without_data_need_no_token(guarded):
    def statuses(token, *paths):
        with Rest(guarded, token) as rest:
            return [rest.connection.get(path).status_code for path in paths]

    assert statuses(None, "/healthz", "/readyz", "/openapi.json", "/", "/metrics") == [200, 200, 200, 200, 401]
    assert (statuses("reader", "/metrics"), statuses("scoped", "/metrics")) == ([200], [403])


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "attacker.example"}, 403),
        ({"host": "127.0.0.1.example:8080"}, 403),
        ({"host": "[bad"}, 403),
        ({"origin": "https://attacker.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"host": "localhost:9", "origin": "http://localhost:9"}, 200),
        ({"host": "[::1]:9"}, 200),
    ],
)
def test_without_tokens_foreign_web_pages_are_refused(service, guarded, headers, status):
    with Rest(service) as rest, Rest(guarded, "reader") as with_token:
        assert rest.connection.get("/v1/networks", headers=headers).status_code == status
        assert with_token.connection.get("/v1/networks", headers=headers).status_code == 200


def test_listening_beyond_loopback_makes_a_token_and_keeps_it(tmp_path, caplog):
    settings = Settings(host="0.0.0.0", data_dir=tmp_path)
    access, token = Access.load(settings), (tmp_path / "token").read_text().strip()
    assert stat.S_IMODE((tmp_path / "token").stat().st_mode) == 0o600
    assert caplog.records[-1].path == tmp_path / "token"
    assert Access.load(settings).admit(f"Bearer {token}", "admin").networks is None
    with pytest.raises(UnauthenticatedError):
        access.admit("Bearer ", "read")


@pytest.mark.parametrize("text", ["", "# nothing\n", "secret root\n", "secret read\nsecret admin\n"])
def test_a_bad_token_file_stops_the_start_without_showing_tokens(tmp_path, text):
    (tmp_path / "tokens").write_text(text)
    with pytest.raises(StartError) as caught:
        Access.load(Settings(token_file=tmp_path / "tokens"))
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("mutual", [False, True])
def test_tls_with_optional_client_certificates(tmp_path, transport, mutual):
    authority = trustme.CA()
    identity = authority.issue_cert("127.0.0.1")
    pems = {"tls_cert": identity.cert_chain_pems[0], "tls_key": identity.private_key_pem}
    pems |= {"tls_client_ca": authority.cert_pem} if mutual else {}
    for name, pem in pems.items():
        pem.write_to_path(tmp_path / name)

    def admits(service, client):
        context = ssl.create_default_context(cadata=authority.cert_pem.bytes().decode())
        keys = [client.private_key_pem.bytes(), client.cert_chain_pems[0].bytes()] if client else []
        if client:
            client.configure_cert(context)
        credentials = grpc.ssl_channel_credentials(authority.cert_pem.bytes(), *keys)
        with Rest(service, verify=context) if transport is Rest else Grpc(service, credentials=credentials) as api:
            try:
                return api.list_networks() == {"networks": []}
            except (httpx.TransportError, RefusedError):
                return False

    with running_service(tmp_path, **{name: tmp_path / name for name in pems}) as service:
        assert service.url.startswith("https://")
        assert admits(service, authority.issue_cert("node"))
        assert admits(service, None) == admits(service, trustme.CA().issue_cert("stranger")) == (not mutual)
