"""The built-in commands, a module for each."""
