"""Writers that keep a grammar's language, as text, and drop its weights."""
