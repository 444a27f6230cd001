"""From places on the floor to wheel commands."""
