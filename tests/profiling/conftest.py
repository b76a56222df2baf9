import pytest

from sqlgen.profiling.plans import local


@pytest.fixture(params=["few values", "many values"])
def each_local_plan(request, monkeypatch):
    """Small tables take the way of large ones too."""
    if request.param == "many values":
        monkeypatch.setattr(local, "FEW_VALUES", 4)
