"""The search core. It knows nothing of SQL, queues or the command line."""
