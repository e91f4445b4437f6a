"""A network compiled into arrays, a choice of links for it, and what that choice delivers."""
