"""Pattern databases for any definition."""
