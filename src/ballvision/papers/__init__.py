"""The methods of the papers that the project reproduces."""
