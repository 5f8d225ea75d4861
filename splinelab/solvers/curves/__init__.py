"""The exact solver for closed curves. Start at closed_knots.py."""
