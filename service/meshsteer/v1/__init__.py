"""gRPC stubs, written by `python proto/generate.py`."""
