"""Bytes to grids, matrices and edge lists, and back. It knows nothing of surveys."""
