"""Files of boards."""
