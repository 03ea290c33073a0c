"""What operators are written with. Nothing here builds or runs anything."""
