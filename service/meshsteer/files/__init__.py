"""Reads users' files of positions and traces. Every refusal is a ValueError that says where and why."""
