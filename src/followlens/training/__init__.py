"""Training: the sweep loop, its two engines, checkpoints and the finished model."""
