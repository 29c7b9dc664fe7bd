"""Finds groups among clauses, and gives them labels and nets."""
