"""Backus-Naur form, with the brackets of its extended kinds."""
