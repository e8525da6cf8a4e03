"""Scoring a folder: pair the files, score them, summarise, and compare runs."""
