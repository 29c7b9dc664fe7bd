"""Code a partitioned set on a Dask cluster. The result is Parquet and a summary, not a study."""

from openends.survey.partitioned.running import Results, code_parquet

__all__ = ["Results", "code_parquet"]
