"""The `.pcfgc` file."""
