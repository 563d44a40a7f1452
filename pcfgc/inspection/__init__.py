"""Questions about a grammar itself: where its compiled rules come from, and what it derives."""
