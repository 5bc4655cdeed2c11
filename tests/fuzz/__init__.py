"""Seeded campaigns against the parsers, the cores and the devices. docs/fuzzing.md has the rest."""
