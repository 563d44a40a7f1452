"""Grammars from raw sentences."""
