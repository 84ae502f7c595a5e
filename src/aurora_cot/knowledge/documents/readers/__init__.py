"""Moved to aurora_cot.documents.readers."""
