"""GBNF, in which llama.cpp, XGrammar and llguidance take a grammar over characters."""
