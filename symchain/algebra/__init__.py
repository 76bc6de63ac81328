"""Exact arithmetic: fields, regions and signs, and linear systems. The only package that imports FLINT."""
