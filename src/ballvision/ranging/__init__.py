"""From boxes in pixels to places on the floor."""
