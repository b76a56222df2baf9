import re
from datetime import date, datetime

import pytest
import yaml
from project_support import built

EXPORT = """\
id;zip;price;amount;day;unsure;at;ok;no;"a,b";late
1;01234;1.234,50;12,00 €;31.01.2024;01/02/2024;2024-03-05T10:00:00+02:00;yes;N/A;x;1
2;99999;7,25;1.000,00 €;01.02.2024;03/04/2024;2024-03-05T10:00:00Z;No;7;y;2
"""


def test_init_infers_from_all_rows_and_the_specs_run_as_they_are(cli, tmp_path):
    last = "3;1;1,5;1 €;01.02.2024;;;;;;x\n"
    (tmp_path / "My Export.CSV").write_text(EXPORT + EXPORT.splitlines(True)[2] * 30000 + last)
    assert cli("init", "My Export.CSV").code == 0
    result = cli("run")
    assert (result.code, "set to" in result.out) == (0, False)
    assert built(tmp_path, "FROM clean.my_export LIMIT 1").records() == [
        {
            "id": 1,
            "zip": "01234",
            "price": 1234.5,
            "amount": 12.0,
            "day": date(2024, 1, 31),
            "unsure": "01/02/2024",
            "at": datetime(2024, 3, 5, 8),
            "ok": True,
            "no": None,
            "a_b": "x",
            "late": "1",
        }
    ]
    text = (tmp_path / "config/clean/my_export.yaml").read_text()
    assert yaml.safe_load(text)["no"] == {"type": "int", "clean_actions": ["remove_na"]}
    assert "either way round" in text
    assert cli("generate", "--stage", "prod").code == 0


def test_init_adds_to_a_project_and_overwrites_nothing(cli, tmp_path):
    assert cli("init").code == 0
    (tmp_path / "data").mkdir()
    (tmp_path / "data/left.csv").write_text("a\n01/02/2024\n")
    (tmp_path / "data/right.jsonl").write_text('{"b": [1, 2], "c": 1.5}\n')
    assert cli("init", "data", "--date-order", "dmy").code == 0
    assert cli("init", "data/left.csv").code == 2
    assert cli("run").code == 0
    assert built(tmp_path, 'FROM clean."left", clean."right"').rows == [(date(2024, 2, 1), "[1,2]", 1.5)]
    assert built(tmp_path, "SELECT price FROM clean.sample").rows == [(1250.0,), (4.5,), (None,)]


def test_init_says_when_it_starts_a_project_inside_another(cli, tmp_path, monkeypatch):
    assert "inside" not in cli("init").err
    monkeypatch.chdir(tmp_path / "raw")
    assert f"a new project inside {tmp_path}" in cli("init", "clean/sample.csv").err


def test_init_reads_a_spreadsheets_export(cli, tmp_path):
    (tmp_path / "x.csv").write_text(
        "Paid on date,sent_date,amount\n45322,45322.75,+1.50\n45323,,-4\nTotal,,-2.50\n"
    )
    assert (cli("init", "x.csv").code, cli("run").code) == (0, 0)
    assert built(tmp_path, "FROM clean.x").rows == [
        (date(2024, 1, 31), datetime(2024, 1, 31, 18), 1.5),
        (date(2024, 2, 1), None, -4.0),
    ]


def test_init_settles_a_mark_by_amounts_and_advises_on_what_stays_text(cli, tmp_path):
    (tmp_path / "x.csv").write_text('n,paid,share,seen\n"1,200","$1,200.50",12.5%,1/2/24 3:04 PM\n')
    said = cli("init", "x.csv").err
    assert ("'share' stays text: percentages" in said, "'seen' stays text: dates" in said) == (True, True)
    spec = tmp_path / "config/clean/x.yaml"
    advised = "type: double\n  clean_actions: [keep_only_numbers]"
    spec.write_text(re.sub("type: string  # percentages.*", advised, spec.read_text()))
    assert cli("run").code == 0
    assert built(tmp_path, "FROM clean.x").rows == [(1200, 1200.5, 12.5, "1/2/24 3:04 PM")]


def test_init_on_a_real_file(cli, tmp_path, shared):
    assert cli("init", shared / "databrew/recipes/bank-marketing.input.csv").code == 0
    assert cli("run").code == 0
    totals = 'SELECT count(*), min("emp.var.rate"), typeof(min(age)) FROM clean.bank_marketing_input'
    assert built(tmp_path, totals).rows == [(500, -3.4, "INTEGER")]


def test_init_says_once_what_it_found_and_proposes_types_that_nearly_fit(cli, tmp_path):
    rows = [f"{day}.01.2024;{day},50 €;{day},25 €;0{day}" for day in range(10, 30)]
    rows += ["31.02.2024;ask;n/a;x"]
    (tmp_path / "x.csv").write_text("\n".join(["A title", "", "day;price;paid;code", *rows]))
    said = cli("init", "x.csv").err
    assert (said.count("skipped 2 line"), said.count("stays text")) == (1, 2)
    spec = tmp_path / "config/clean/x.yaml"
    spec.write_text(re.sub(r"\n  type: string  # all but 1 of its cells fit", "", spec.read_text()))
    assert cli("run").out.count("1 cell is not") == 2
    assert built(tmp_path, "FROM clean.x LIMIT 1").rows == [(date(2024, 1, 10), 10.5, 10.25, "010")]


@pytest.mark.parametrize(
    ("files", "rows"),
    [
        ({"march.csv": "a,b", "april.csv": "B,A"}, {"data": 2}),
        ({"sales_1.csv": "a,b", "sales_2.csv": "a,b", "shops.csv": "a,c"}, {"sales": 2, "shops": 1}),
        ({"sales/x.csv": "a,b", "sales/y.csv": "a,b", "shops/x.csv": "a,c"}, {"sales": 2, "shops": 1}),
        ({"lands.csv": "a,b", "colours.csv": "a,b"}, {"lands": 1, "colours": 1}),
        ({"jan/s.csv": "a,b", "feb/s.csv": "a,c"}, {"data": 2}),
        ({"t1.csv": "a,b", "t2.csv": "c,d", "shops.csv": "a,c"}, {"t1": 1, "t2": 1, "shops": 1}),
        ({"land=de/x.csv": "a,b", "land=fr/x.csv": "a,c"}, {"data": 2}),
    ],
)
def test_init_finds_the_tables_of_a_folder(cli, tmp_path, files, rows):
    for name, header in files.items():
        path = tmp_path / "data" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{header}\n1,2\n")
    assert (cli("init", "data").code, cli("run").code) == (0, 0)
    views = [spec.stem for spec in (tmp_path / "config/clean").iterdir()]
    assert {view: len(built(tmp_path, f"FROM clean.{view}").rows) for view in views} == rows


def test_init_takes_no_amount_out_of_a_later_remark(cli, tmp_path):
    (tmp_path / "x.csv").write_text('paid\n"$1,200.50"\n$4.00\n')
    assert cli("init", "x.csv").code == 0
    (tmp_path / "x.csv").write_text('paid\n"$1,200.50"\n(USD 4)\nsee claim 4711\n<5\n')
    assert "2 cells are not" in cli("run").out
    assert built(tmp_path, "FROM clean.x").rows == [(1200.5,), (-4,), (None,), (None,)]


def test_init_cuts_no_footer_off_several_tables(cli, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/sales.csv").write_text("item,n\na,1\nb,2\nTotal,4\n")
    (tmp_path / "data/shops.csv").write_text("shop,town\nA,Oslo\nB,Rome\n")
    result = cli("init", "data", "--skip-footer", "1")
    assert (result.code, "holds 2 tables" in result.err) == (2, True)
