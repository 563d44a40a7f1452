"""The grammar language: `pcfg.lark` defines it, `reader` gives it meaning, `writer` prints it."""
