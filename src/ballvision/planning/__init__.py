"""Which balls to go for, and in what order."""
