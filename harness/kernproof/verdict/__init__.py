"""From what the firmware observed to findings and results."""
