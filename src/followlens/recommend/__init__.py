"""TSI-WR: which recent posts a reader is likely to repost, and who sways whom on what."""
