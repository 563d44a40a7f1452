"""The grammar that every pass takes and gives, and what can be computed about it."""
