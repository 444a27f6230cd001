"""What people look at: charts, the labelling widget and the training report."""
