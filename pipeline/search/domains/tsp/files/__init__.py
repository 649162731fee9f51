"""Files of tours."""
