"""Training and export. Needs torch."""
