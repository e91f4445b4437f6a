"""REST and gRPC, as thin adapters on one table of operations."""
