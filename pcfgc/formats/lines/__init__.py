"""The formats with a rule on each line."""
