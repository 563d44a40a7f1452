"""The JSON of two text generators: Tracery, and the Fuzzing Book."""
