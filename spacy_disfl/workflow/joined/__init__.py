"""Reranking and co-training (Wang 2009), applied to the disfluency tagger."""
