"""Tags to removals to edits. Pure functions on strings; no spaCy, no model."""
