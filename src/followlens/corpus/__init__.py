"""The corpus job: from the lake's records to a vocabulary, accounts and blocks."""

from followlens.corpus.job import build_corpus, corpus_id_for

__all__ = ["build_corpus", "corpus_id_for"]
