"""Streams of lines, and the threads and clusters that work through them."""
