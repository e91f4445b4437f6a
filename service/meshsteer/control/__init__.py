"""Stored networks: what reports and operators change, and when they are planned. The entry point is `Controller`."""
