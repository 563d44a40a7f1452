"""Fitting a grammar's weights to raw sentences."""
