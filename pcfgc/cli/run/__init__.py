"""Running a job over a corpus: records, progress, output and resuming."""
