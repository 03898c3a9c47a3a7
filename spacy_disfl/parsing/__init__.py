"""Constituency parsers for speech (Wang 2009): treebanks, parsers, tree features and scores."""
