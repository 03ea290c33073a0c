"""Targets, compilers, and the libraries that they compile."""
