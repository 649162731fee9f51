"""Jobs: how they are planned, how one is executed, and the two ways to run them all."""
