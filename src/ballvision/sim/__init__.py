"""The robot's loop on a simulated clock, with rendered frames."""
