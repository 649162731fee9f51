"""Real servers and real hstar processes, for the tests, the fault run and the benchmarks."""
