"""The experiments of Wang et al. 2018: their corpora, variants and tables."""
