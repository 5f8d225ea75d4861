"""The `splinelab` command: copies of the course, handouts and the site."""
