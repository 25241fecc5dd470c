"""Networks drawn from FLDA's generative process, for the demo, the tests and the benchmarks."""
