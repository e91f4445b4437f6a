"""Chooses links, slots, channels and powers for an `Instance`. It sees arrays, and nothing of the API."""
