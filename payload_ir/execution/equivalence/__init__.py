"""Whether two versions of a function behave alike: seeded inputs, runs, and their comparison."""
