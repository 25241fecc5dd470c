"""The array formats that the corpus job writes and training reads."""
