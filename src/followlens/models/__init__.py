"""Arrays in, arrays out: the sampler and its estimates. No I/O and no Spark."""
