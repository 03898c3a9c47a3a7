"""The torch networks. No other package imports torch."""
