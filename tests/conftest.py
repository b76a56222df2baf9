import logging
import os
import signal
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

from sqlgen.commands.app import main
from sqlgen.engines.duckdb import DuckDB

# Set before any client exists, so that nothing can reach AWS.
for name in [name for name in os.environ if name.startswith("AWS_")]:
    del os.environ[name]
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="eu-west-1",
    AWS_ENDPOINT_URL="http://127.0.0.1:9",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
)

# A shell starts background jobs with Ctrl-C ignored, and the tests of it would then wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# Hypothesis also draws on the constants in those of our modules that earlier tests happen to have imported.
patch("hypothesis.internal.conjecture.providers.is_local_module_file", lambda _: False).start()

CHECKOUT = Path(__file__).parent.parent


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "trino_url" in item.fixturenames:
            item.add_marker(pytest.mark.trino)


@pytest.fixture(autouse=True)
def _fresh_log():
    """A command sets the logger up for its whole process, which here goes on to other tests."""
    log = logging.getLogger("sqlgen")
    log.handlers, log.propagate = [], True
    log.setLevel(logging.NOTSET)


@pytest.fixture(scope="session")
def trino_url():
    if url := os.environ.get("SQLGEN_TEST_TRINO"):
        return url
    reason = "no Trino: start one with tests/trino-up and set SQLGEN_TEST_TRINO to its URL"
    if os.environ.get("SQLGEN_TEST_REQUIRE_TRINO"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def trino(trino_url):
    from sqlgen.engines.trino import Trino

    with Trino(trino_url, catalog="awsdatacatalog") as engine:
        yield engine


@pytest.fixture(scope="session")
def moto_url():
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture
def duck():
    with DuckDB() as engine:
        yield engine


@pytest.fixture(scope="session", params=["duckdb", pytest.param("trino", marks=pytest.mark.trino)])
def engine(request):
    """Runs a test once on each engine."""
    if request.param == "trino":
        yield request.getfixturevalue("trino")
    else:
        with DuckDB() as local:
            yield local


@pytest.fixture(scope="session")
def shared():
    """Other people's recipes and data sets, which are not part of this repository."""
    folder = CHECKOUT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("no ../shared folder with third-party recipes and data sets")
    return folder


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capfd, tmp_path):
    """Runs `sqlgen ARGS` in this process, in the test's own folder."""
    monkeypatch.chdir(tmp_path)

    def run(*args):
        monkeypatch.setattr(sys, "argv", ["sqlgen", *map(str, args)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code or 0, *capfd.readouterr())

    return run
