"""One file for each label format. Readers add to a survey what its files say."""
