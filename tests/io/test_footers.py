from datetime import date

import pytest
import xlsxwriter

from sqlgen import DataError

BODY = "item,n,price\nTea,1,1.25\nCup,2,2.50\nPot,4,10.00\n"
ROWS = [("item", "n", "price"), ("Tea", 1, 1.25), ("Cup", 2, 2.5), ("Pot", 4, 10.0)]


@pytest.mark.parametrize(
    "footer",
    [
        "Total,7,13.75\n",
        "GRAND TOTAL:,,$13.75\r\n,,\n\n",
        ",,\nSumme,7,4.58",
        "Total,7",
        "Total,7,13.75\n\nSource: the shop,,\nPrinted today\n",
        "Total,7,13.75\nREV 2,,\n",
        "Totals,3 items,14\n",
    ],
)
def test_a_row_of_totals_that_adds_up_is_left_out(table, save, footer):
    assert table(save(BODY + footer)) == ROWS


def test_totals_with_decimal_commas_in_each_file_of_a_folder(table, save):
    for name in ("a", "b"):
        path = save("Tag;Betrag\n31.01.2024;1.200,50\n31.01.2024;-0,25\nGesamt;1.200,25\n", f"in/{name}.csv")
    assert table(path.parent)[1:] == [(date(2024, 1, 31), 1200.5), (date(2024, 1, 31), -0.25)] * 2


def test_totals_in_a_workbook(table, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.merge_range("A1:C1", "Sales by item")
        for number, row in enumerate([*ROWS, ("Total",)], 2):
            sheet.write_row(number, 0, row)
        sheet.write_formula("C7", "=SUM(C4:C6)", None, 13.75)
    assert table(tmp_path / "a.xlsx") == ROWS


@pytest.mark.parametrize(
    ("footer", "kept"),
    [
        ("Total,9,1.00", ("Total", 9, 1.0)),
        (",7,", (None, 7, None)),
        ("Total for May,7,", ("Total for May", 7, None)),
    ],
)
def test_the_user_decides_about_what_may_be_totals(table, save, footer, kept):
    path = save(BODY + footer)
    with pytest.raises(DataError, match=r"(?s)data.csv:5: .*sum of the rows above.*--skip-footer 1"):
        table(path)
    assert table(path, skip_footer=1) == ROWS
    assert table(path, skip_footer=0) == [*ROWS, kept]


@pytest.mark.parametrize(
    "text",
    [
        "firm,land,n\nShell,NL,1\nTotal,FR,5\n",
        "sex,n\nTotal,0\nf,1\nm,2\nTotal,3\n",
        "item,n\nTotal,3\n",
        "id,name,n\n1,Al,5\n2,Bo,6\n3,Total,11\n",
        "name,id,land\nAl,1,FR\nBo,2,NL\nSuma,3,IN\n",
        "firm,land,n,year\nShell,NL,1,2024\nTotal,FR,5,2024\n",
        "firm,town,n,open\nAl,Reno,5,0\nBo,Reno,1,1\nTotal Wine,Reno,7,1\n",
        BODY + "Total,7,13.75\nwashers,,\n",
        BODY + ",8,\n",
        BODY + "Total Wine,8,1.00\n",
        BODY + "Mug,7,13.75\n",
    ],
)
def test_rows_that_are_data_stay(table, save, text):
    assert len(table(save(text))) == text.count("\n")


@pytest.mark.parametrize("form", ["{}{} €", "EUR {}{}", "{1}{0} €", "{1} € {0}", "{}{} CHF"])
def test_totals_of_amounts_with_a_currency(table, save, form):
    signed = {"a": ("", "10,00"), "b": ("", "20,00"), "c": ("-", "5,00"), "Summe": ("", "25,00")}
    text = "".join(f"{name};{form.format(*amount)}\n" for name, amount in signed.items())
    assert [row[0] for row in table(save(f"name;amount\n{text}"))] == ["name", "a", "b", "c"]


def test_a_row_of_data_is_not_skipped_in_silence(table, save, caplog):
    table(save(BODY + "Total,9,1.00\n"), skip_footer=1)
    assert "looks like" not in caplog.text
    assert table(save(BODY), skip_footer=1) == ROWS[:-1]
    assert "'Pot,4,10.00', which looks like a row of data" in caplog.text


def test_a_footer_of_several_lines(table, save):
    path = save(BODY + "\nExported by the shop\n,,\n3 rows\n\n")
    with pytest.raises(DataError, match="--skip-footer"):
        table(path)
    assert table(path, skip_footer=2) == ROWS
    with pytest.raises(DataError, match="nothing is left"):
        table(path, skip_footer=6)


def test_a_total_that_leaves_out_typed_amounts_as_a_spreadsheet_does(table, save):
    rows = table(save("item,price\nTea,1.25\nCup,$ 20\nPot,10\nTotal,11.25\n"), infer_types=False)
    assert [row[0] for row in rows] == ["item", "Tea", "Cup", "Pot"]


def test_a_file_without_the_others_total_keeps_its_last_row(table, save):
    save(BODY + "Total,9,1.00\n", "in/a.csv")
    assert table(save(BODY, "in/b.csv").parent, skip_footer=1) == ROWS + ROWS[1:]


def test_an_empty_file_among_those_with_a_footer_is_named(table, save):
    save(BODY + "Total,9,1.00\n", "in/b.csv")
    with pytest.raises(DataError, match=r"a\.csv"):
        table(save("", "in/a.csv").parent, skip_footer=1)


@pytest.mark.parametrize("footer", ["February total,9,1.00", "February,7,13.75"])
def test_another_label_does_not_make_a_footer_data(table, save, footer):
    save(BODY + "Total,9,1.00\n", "in/a.csv")
    assert table(save(BODY + footer, "in/b.csv").parent, skip_footer=1) == ROWS + ROWS[1:]
