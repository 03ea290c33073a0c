import gc

# Results pile up by the thousand and form no cycles, so frequent collections find nothing.
gc.set_threshold(100_000)
