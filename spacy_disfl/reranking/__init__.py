"""N-best lists, rerankers and co-training (Wang 2009). Knows neither trees nor tags."""
