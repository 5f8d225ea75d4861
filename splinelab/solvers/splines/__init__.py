"""Exact solvers for splines of one variable on a grid. Start at knots.py."""
