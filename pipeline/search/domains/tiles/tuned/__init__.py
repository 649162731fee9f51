"""The tuned solver: IDA* over the pattern databases, in batches."""
