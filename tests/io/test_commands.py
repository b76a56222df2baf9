import os
import pty
import random
import resource
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

SQLGEN = [sys.executable, "-m", "sqlgen"]


def on_terminal(*command):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "60"}
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
    os.close(theirs)
    return process, os.fdopen(ours, "rb", buffering=0)


def read_until(screen, wanted=None):
    shown = b""
    with suppress(OSError):  # the other side has closed
        while not (wanted and wanted in shown) and (more := screen.read(4096)):
            shown += more
    return shown.decode(errors="replace")


def test_a_pipe_gets_csv_and_messages_go_aside(cli, save):
    outcome = cli("convert", save("Monthly report\nn;x;d\n1;2,5;01/02/2024\nTotal;2,5;\n"), "-v")
    assert outcome.out == "n,x,d\n1,2.5,01/02/2024\n"
    for told in ("'Monthly report'", "delimiter ';'", "decimal mark ','", "--date-order", "row of totals"):
        assert told in outcome.err


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["data.csv"], 1, "data.csv:3"),
        (["data.csv", "-o", "out.pdf"], 2, "End it in"),
        (["data.csv", "-o", "./data.csv"], 2, "would replace the input"),
        (["data.csv", "--delimiter", "ab"], 2, "one character"),
        (["data.csv", "--memory-limit", "lots"], 2, "not a memory limit"),
        (["https://example.com/a.csv"], 2, "only local paths and s3://"),
    ],
)
def test_errors(cli, save, arguments, code, message):
    save("a,b\n1,2\n3\n")
    outcome = cli("convert", *arguments)
    assert (outcome.code, outcome.out) == (code, "")
    assert message in outcome.err


def test_a_terminal_gets_a_table_in_which_text_stays_text(save):
    path = save(f"n,note,{'w' * 50}\n" + "1,[bold]\x1b]0;title\x07,x\n" * 50)
    process, screen = on_terminal(*SQLGEN, "convert", path)
    with screen:
        shown = read_until(screen)
    assert process.wait() == 0
    assert shown.count(r"[bold]\x1b]0;title\x07") == 40
    assert "50 rows, the first 40 shown; no room for www" in shown


def test_standard_input_a_closed_pipe_and_light_imports():
    command = [sys.executable, "-X", "importtime", *SQLGEN[1:], "convert", "-"]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    process.stdout.close()
    _, errors = process.communicate(b"a,b\n1,2024-01-01\n")
    lines = errors.decode().splitlines()
    assert process.returncode == 0
    assert all(line.startswith("import time:") for line in lines)
    assert not {"pyarrow", "pandas", "boto3", "numpy"} & {line.split()[-1] for line in lines}


@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.xlsx"])
def test_a_full_disk_leaves_the_earlier_output(save, tmp_path, name):
    chance = random.Random(1)
    source = save("a,b\n" + "".join(f"{number},{chance.getrandbits(63)}\n" for number in range(5000)))
    out = save("earlier", name)
    done = subprocess.run(
        [*SQLGEN, "convert", source, "-o", out],
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},  # a cut-off .pyc would break every later import
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (1, f"error: {out}: cannot write: File too large\n")
    assert out.read_text() == "earlier"
    assert sorted(tmp_path.iterdir()) == [source, out]


def test_long_work_shows_progress_and_stops_on_ctrl_c(save, tmp_path):
    out = save("earlier", "out.csv")
    script = f"""
import logging, typer
from sqlgen.commands.output import emit
from sqlgen.engines.duckdb import DuckDB

def endless():
    with DuckDB() as engine:
        emit(engine, "SELECT max(hash(range)) FROM range(10000000000000)", {str(out)!r})

logging.basicConfig(level=logging.INFO)
typer.run(endless)
"""
    process, screen = on_terminal(sys.executable, "-c", script)
    try:
        with screen:
            assert "Writing" in read_until(screen, b"Writing")
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
            assert "Traceback" not in read_until(screen)
    finally:
        process.kill()
    assert (list(tmp_path.iterdir()), out.read_text()) == ([out], "earlier")


def test_numbers_that_stay_text_are_explained(cli, save):
    outcome = cli("convert", save("name,price,age,zip\nAl,$5,1,01\nBo,$7,2,02\nCy,$9,n/a,03\n"))
    assert outcome.err.splitlines() == [
        "'price' stays text: '$5' is not a number",
        "'age' stays text: 'n/a' is not a number",
    ]


def test_dates_that_stay_text_are_explained(cli, save):
    rows = [f"{day}.01.2024,2024-01-{day}" for day in range(20, 25)]
    outcome = cli("convert", save("\n".join(["born,due", *rows, "31.02.2024,soon"])))
    assert outcome.err.splitlines() == [
        "'born' stays text: '31.02.2024' is not a date like the others",
        "'due' stays text: 'soon' is not a date like the others",
    ]
