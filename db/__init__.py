"""The store: SQL is the ledger of work and the only truth."""
