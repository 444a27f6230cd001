"""Network definitions. Needs torch."""
