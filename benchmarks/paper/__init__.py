"""Reproduce the NetDiff paper with the product's own code: `python -m benchmarks.paper`."""
