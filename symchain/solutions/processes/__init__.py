"""Worked solutions for Poisson processes, Brownian motion and martingales."""
