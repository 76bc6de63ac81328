"""A chain's matrix as plain data, from and to Python objects and files. Nothing here knows what makes it valid."""
