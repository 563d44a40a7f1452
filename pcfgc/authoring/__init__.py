"""Questions that a grammar's author asks: do the examples pass, is it ambiguous, is it the same?"""
