from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of outside data beside the checkout. Tests that need it skip without it."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the outside data is absent")
    return folder


@pytest.fixture(scope="module")
def client():
    """A Dask cluster of two worker processes on this machine."""
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    cluster = distributed.LocalCluster(n_workers=2, processes=True, **options)
    with cluster, distributed.Client(cluster) as client:
        yield client


@pytest.fixture
def saved(tmp_path):
    """Write text to a file, and give its path."""

    def save(text, name="survey.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save
