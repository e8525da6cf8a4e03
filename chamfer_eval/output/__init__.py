"""A result as a table or a file."""
