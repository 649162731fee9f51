"""The command line: it parses and prints. Commands import what they use when they run, so that
`--help` stays quick."""
