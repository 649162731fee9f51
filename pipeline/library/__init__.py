"""The public library, whose names `hstar` exports. The command line is a layer over it."""
