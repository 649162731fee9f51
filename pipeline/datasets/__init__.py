"""The producer: where a dataset's instances come from, and how they reach the store."""
