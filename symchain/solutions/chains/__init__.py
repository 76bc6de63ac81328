"""Worked solutions for finite chains, a module for each topic."""
