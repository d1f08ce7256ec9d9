"""Encoders over word vectors, which may span several languages."""
