"""Plans runs and carries them out. The command line and pytest are both thin shells on it."""
