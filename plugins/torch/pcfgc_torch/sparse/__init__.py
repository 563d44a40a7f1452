"""Gradients through any grammar, as it was written."""
