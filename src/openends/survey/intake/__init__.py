"""What a grid means: headers, questions, IDs, codebooks and coded sheets."""
