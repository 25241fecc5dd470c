"""From text to terms: tokens, folding and stop words. No I/O and no Spark."""
