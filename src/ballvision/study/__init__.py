"""The benchmark on which the papers are reproduced, for the notebooks to run."""
