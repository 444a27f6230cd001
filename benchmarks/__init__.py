"""The commands behind the figures in reports/."""
