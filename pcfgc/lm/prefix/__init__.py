"""Prefix weights, by Stolcke's extension of Earley's algorithm."""
