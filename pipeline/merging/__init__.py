"""Join stores: shards into their dataset, and datasets with all their work into another store."""
