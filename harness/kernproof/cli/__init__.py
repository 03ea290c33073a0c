"""The `kernproof` command."""
