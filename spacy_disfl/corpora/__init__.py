"""Corpora as tagged words and Docs, and the training examples made from them."""
