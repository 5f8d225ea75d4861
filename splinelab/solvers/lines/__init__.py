"""The exact solver for broken lines with no grid. Start at broken_line.py."""
