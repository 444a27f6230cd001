"""Photos, videos, cameras and label files."""
