"""Questions about one sentence, written once against any chart, in the source grammar's terms."""
