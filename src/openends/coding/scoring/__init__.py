"""The steps that say how an answer stands with each code."""
