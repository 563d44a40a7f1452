"""Finds what is wrong, or probably wrong, with a grammar."""
