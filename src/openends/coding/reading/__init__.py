"""From answers to clauses, and from clauses to vectors."""
