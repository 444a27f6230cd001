"""More pictures from few, with boxes and masks that follow."""
