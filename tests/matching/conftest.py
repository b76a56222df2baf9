from types import SimpleNamespace

import pyarrow.csv
import pytest
from matching_support import data, split

from sqlgen import matching


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """600 invented people, some in households, with a model and its result."""
    folder = tmp_path_factory.mktemp("people")
    records, truth = split(data.people(data.duplicated(0.3), 600, households=0.3), 600)
    model = matching.train(records, key="id")
    model.save(folder / "model.json")
    pyarrow.csv.write_csv(records, folder / "people.csv")
    return SimpleNamespace(
        records=records,
        truth=truth,
        model=model,
        result=matching.run(records, model=model),
        model_file=folder / "model.json",
        file=folder / "people.csv",
    )
