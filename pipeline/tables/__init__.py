"""Pattern databases as files: their format, their folder, and how they come to be there."""
