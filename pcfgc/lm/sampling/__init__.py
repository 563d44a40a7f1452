"""Random sentences and trees, and the shortest ones."""
