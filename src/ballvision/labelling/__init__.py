"""Assisted labelling, apart from its user interface."""
