"""Nodes, geometry, link budget, hard rules and measures. No I/O."""
