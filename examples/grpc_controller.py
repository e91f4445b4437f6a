"""Stream positions in and plans out over gRPC: python examples/grpc_controller.py [HOST:PORT]"""

import os
import sys
import time
from collections.abc import Iterator

import grpc

from meshsteer.v1 import meshsteer_pb2 as pb
from meshsteer.v1.meshsteer_pb2_grpc import ControllerStub

target = sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:50051"
metadata = [("authorization", f"Bearer {token}")] if (token := os.environ.get("MESHSTEER_TOKEN")) else []


def reports() -> Iterator[pb.ReportRequest]:
    for x_m in range(-1000, 1001, 500):
        nodes = [pb.NodeReport(id="base", x_m=0, y_m=0), pb.NodeReport(id="scout", x_m=x_m, y_m=800)]
        yield pb.ReportRequest(network="grpc-example", nodes=nodes)
        time.sleep(0.1)


# Keepalive lets a stream notice a dead connection.
with grpc.insecure_channel(target, options=[("grpc.keepalive_time_ms", 30_000)]) as channel:
    stub = ControllerStub(channel)
    stub.PutNetwork(pb.PutNetworkRequest(network="grpc-example", radio=pb.Radio(max_range_m=2000)), metadata=metadata)
    for plan in stub.StreamReports(reports(), metadata=metadata):
        for link in plan.links:
            print(f"revision {plan.revision}: {link.a.node} antenna {link.a.antenna} at {link.a.azimuth_deg:.1f} deg")
    stub.DeleteNetwork(pb.NetworkRequest(network="grpc-example"), metadata=metadata)
