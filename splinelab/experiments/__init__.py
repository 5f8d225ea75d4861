"""Experiments that a chapter runs at a reduced size. Run one in full with `python -m splinelab.experiments.NAME`."""
