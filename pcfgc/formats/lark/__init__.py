"""Lark grammars. Only this folder uses the parts of Lark that its manual leaves out."""
