"""The faults that leave a grammar without a meaning."""
