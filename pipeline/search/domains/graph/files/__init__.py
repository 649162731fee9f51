"""Files of graphs and of routes."""
