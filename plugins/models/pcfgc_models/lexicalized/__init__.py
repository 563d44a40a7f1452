"""A head-driven generative model, after Collins (1999) and Charniak (2000)."""
