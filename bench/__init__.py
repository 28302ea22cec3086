"""Benchmarks beside the fastest peers. `python -m bench --help` says how to run them."""
