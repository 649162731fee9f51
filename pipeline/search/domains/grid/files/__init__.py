"""Files of maps and of routes on them."""
