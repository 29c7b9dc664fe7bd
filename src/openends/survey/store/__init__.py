"""How a study is kept: the schema, its migrations, the history and snapshots."""
