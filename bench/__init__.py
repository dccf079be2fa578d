"""The benchmark: times whole processes and compares their outputs. Run scripts/bench."""
