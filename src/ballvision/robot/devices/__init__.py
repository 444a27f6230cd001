"""Cameras and drives. Each imports its library only when it is opened."""
