"""Files as the points, matrices and covers that the clustering commands take."""
