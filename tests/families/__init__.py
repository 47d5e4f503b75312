"""Generated problems whose answers are known by construction, one module for each solver.

Each has `faults(seed)`, which makes one problem, solves it, and lists what was wrong.
`tests/test_families.py` runs a few seeds of each, and `make bench` runs many.
"""
