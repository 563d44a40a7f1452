"""Parse trees, and their bracket form."""
