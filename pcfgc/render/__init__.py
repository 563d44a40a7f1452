"""Trees, charts and grammars as people read them."""
