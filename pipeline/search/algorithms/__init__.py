"""Each algorithm once, as a plain function, for every domain."""
