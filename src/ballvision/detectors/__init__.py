"""Detectors that run on a robot, without torch."""
