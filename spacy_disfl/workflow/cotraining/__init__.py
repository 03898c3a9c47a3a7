"""Wang's (2009) experiment: two parsers, their rerankers and the four regimes, on any treebank."""
