"""Latent-variable PCFGs: each symbol is split into states that EM finds."""
