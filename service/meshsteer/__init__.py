"""Topology controller for moving networks with directional antennas."""
