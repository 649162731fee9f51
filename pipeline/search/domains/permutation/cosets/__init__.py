"""Symmetry-reduced tables of two bits an entry, and the two-ended search that reads them."""
