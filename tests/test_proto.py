"""The proto file and the stubs follow the models."""

import re

import grpc
import pytest

from proto import generate
from tests.support.transports import Grpc

TEXT = generate.PROTO.read_text()


def test_the_proto_file_is_up_to_date():
    assert generate.write_proto(TEXT) == TEXT, "run `python proto/generate.py`"


def test_the_stubs_are_up_to_date(tmp_path):
    assert generate.write_stubs(tmp_path) == 0
    written, committed = (folder / "meshsteer/v1/meshsteer_pb2.py" for folder in (tmp_path, generate.ROOT / "service"))
    descriptors = [re.findall(r"AddSerializedFile\(.+", path.read_text())[0] for path in (written, committed)]
    assert descriptors[0] == descriptors[1], "run `python proto/generate.py`"


def test_it_says_not_to_resend_a_message_that_is_too_large(service):
    with Grpc(service) as rpc, pytest.raises(grpc.RpcError) as refusal:
        rpc.connection.unary_unary("/meshsteer.v1.Controller/Report")(bytes(service.settings.max_body_bytes + 1))
    advice = TEXT.replace("\n// ", " ").partition("do not resend a message that is over the size limit")[2]
    status, words = re.match(r'.*? with (\w+) and the words "(.+?)"', advice).groups()
    assert (refusal.value.code().name, words in refusal.value.details()) == (status, True)


def test_field_numbers_are_kept_and_never_reused():
    older = "message Velocity {\n  optional double up_mps = 1;\n  optional double gone = 2;\n  reserved 3;\n}\n"
    body = generate.write_proto(older).partition("message Velocity {")[2].partition("}")[0]
    assert re.findall(r"(\w+)(?: =)? (\d);", body) == [
        ("east_mps", "4"),
        ("north_mps", "5"),
        ("up_mps", "1"),
        ("reserved", "2"),
        ("reserved", "3"),
    ]
