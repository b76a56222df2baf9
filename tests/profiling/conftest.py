import pytest

from sqlgen.profiling.plans import counting, local, staged


@pytest.fixture(params=["few values", "many values", "many rows"])
def each_local_plan(request, monkeypatch):
    """Small tables take the ways of large ones too."""
    if request.param != "few values":
        monkeypatch.setattr(staged, "FEW_VALUES", 4)
    if request.param == "many rows":
        monkeypatch.setattr(local, "MOST_ROWS_STACKED", 0)
        monkeypatch.setattr(counting, "ENOUGH_NUMBERS", 4)
        monkeypatch.setattr(counting, "ENOUGH_TEXTS", 4)
