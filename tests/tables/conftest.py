import pytest


@pytest.fixture
def duck(tmp_path):
    from tests.tables.lab import DuckLab

    return DuckLab(tmp_path)
