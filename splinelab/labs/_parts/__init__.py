"""Panels and things to touch, of which the labs are made."""
