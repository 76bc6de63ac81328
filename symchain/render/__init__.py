"""Expressions, tables and documents as text, Markdown and LaTeX."""
