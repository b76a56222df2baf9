"""Invented tables with known duplicates. Each generator yields rows that end with the true entity."""

import random
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

Row = dict[str, str | None]
Sizes = Callable[[random.Random], int]

_ONSETS = "b br c ch d f g gr h j k l m n p r s sh st t th v w z".split()  # noqa: SIM905
_RHYMES = "a e i o u an en in on ar er or el al is us et am ia ou".split()  # noqa: SIM905


class Words:
    """Made-up words, a few common and most rare, as real names and terms are."""

    def __init__(self, rng: random.Random, count: int, flatness: int = 10) -> None:
        self.rng = rng
        self.words = [
            "".join(rng.choice(_ONSETS) + rng.choice(_RHYMES) for _ in range(rng.choice((2, 2, 3))))
            for _ in range(count)
        ]
        self.weights = list(accumulate(1 / (rank + flatness) for rank in range(count)))

    def __call__(self, count: int = 1) -> str:
        return " ".join(self.rng.choices(self.words, cum_weights=self.weights, k=count))


def mistype(rng: random.Random, text: str) -> str:
    at = rng.randrange(len(text))
    other = rng.choice("0123456789" if text[at].isdigit() else "abcdefghijklmnopqrstuvwxyz")
    head, tail = text[:at], text[at + 1 :]
    return rng.choice((head + other + tail, head + tail, head + tail[:1] + text[at] + tail[1:])) or text


def damage(rng: random.Random, row: Row, typos: float, blanks: float) -> Row:
    return {
        name: None
        if not value or rng.random() < blanks
        else mistype(rng, value)
        if rng.random() < typos
        else value
        for name, value in row.items()
    }


def duplicated(share: float, most: int = 4) -> Sizes:
    """`share` of the entities have from two to `most` records."""
    return lambda rng: rng.randint(2, most) if rng.random() < share else 1


def people(sizes: Sizes, rows: int, seed: int = 1, households: float = 0.0) -> Iterator[Row]:
    """`households` is the share of people who have the surname and address of the one before."""
    rng = random.Random(seed)
    given, family, street = Words(rng, 2000), Words(rng, 40_000, 30), Words(rng, 5000)
    town = Words(rng, 800, 3)
    home: Row = {}
    for entity in range(rows):
        if not home or rng.random() >= households:
            city = town()
            home = {
                "surname": family().title(),
                "address": f"{rng.randint(1, 200)} {street()} {rng.choice(('Road', 'Street', 'Lane'))}",
                "city": city.title(),
                "postcode": f"{random.Random(city).randint(100, 999)}{rng.randint(10, 29)}",
            }
        first = given()
        person = {
            "first_name": first.title(),
            **home,
            "born": f"{rng.randint(1935, 2005)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
            "email": f"{first}.{home['surname']}{rng.randint(1, 99)}@example.{rng.choice(('com', 'org'))}",
        }
        for copy in range(sizes(rng)):
            row = damage(rng, person, 0.15, 0.1) if copy else damage(rng, person, 0.01, 0.03)
            if copy and rng.random() < 0.1:
                row["address"] = f"{rng.randint(1, 200)} {street()} Road"
            yield row | {"entity": str(entity)}


def contacts(
    sizes: Sizes, rows: int, seed: int = 1, households: float = 0.0, names: int = 40, moved: float = 0.0
) -> Iterator[Row]:
    """An address book of a few towns, in which the address is most columns and each of the `names` recurs.

    `households` is as for `people`, and `moved` is the share of duplicates that have another address.
    """
    rng = random.Random(seed)
    given, family, street = Words(rng, names, 1000), Words(rng, 4 * names, 1000), Words(rng, 150)
    towns = [(street().title(), street()[:2].upper(), rng.randint(100, 999)) for _ in range(6)]

    def address() -> Row:
        city, state, area = rng.choice(towns)
        line = f"{rng.randint(1, 9999)} {street().title()} {rng.choice(('Road', 'Street', 'Avenue'))}"
        return {"street": line, "city": city, "state": state, "zip": f"{area}{rng.randint(1, 40):02}"}

    home: Row = {}
    for entity in range(rows):
        if not home or rng.random() >= households:
            surname, home = family(), address()
        first = given()
        own: Row = {
            "email": f"{first}.{surname}{rng.randint(1, 999)}@example.{rng.choice(('com', 'org'))}",
            "phone": f"555{rng.randrange(10**7):07}",
            "born": f"{rng.randint(1, 12)}/{rng.randint(1, 28)}/{rng.randint(1945, 2000)}",
        }
        for copy in range(sizes(rng)):
            row: Row = {"first_name": first.title(), "surname": surname.title()}
            row |= damage(rng, own, 0.05, 0.25) if copy else own
            if copy and rng.random() < 0.15:
                row["email"] = f"{first[0]}{surname}@work.example"
            if copy and rng.random() < 0.2:
                row["surname"] = mistype(rng, surname).title()
            yield row | (address() if copy and rng.random() < moved else home) | {"entity": str(entity)}


def citations(sizes: Sizes, rows: int, seed: int = 1) -> Iterator[Row]:
    """Papers by a small circle of authors on shared topics, cited in many styles."""
    rng = random.Random(seed)
    term, name = Words(rng, 1500, 3), Words(rng, 400)
    circle = [(name(), name()) for _ in range(max(30, rows // 40))]
    venues = [f"{rng.choice(('Proceedings of the', 'Journal of'))} {term(3)}" for _ in range(15)]
    for entity in range(rows):
        title, authors = term(rng.randint(4, 9)), rng.sample(circle, rng.randint(1, 4))
        venue, year, page = rng.choice(venues), rng.randint(1988, 1999), rng.randint(1, 600)
        for _ in range(sizes(rng)):
            style = rng.choice(("{0} {1}", "{0[0]}. {1}", "{1}, {0[0]}."))
            row: Row = {
                "title": " ".join(word for word in title.split() if rng.random() > 0.05) or title,
                "authors": ", ".join(style.format(*author) for author in authors[: rng.choice((1, 4, 4, 4))]),
                "venue": rng.choice(
                    (venue, f"In {venue}", " ".join(word[:4] for word in venue.split()), None)
                ),
                "year": str(year + (rng.random() < 0.08)),
                "pages": rng.choice((f"{page}-{page + 11}", f"pp. {page}-{page + 11}", None)),
            }
            yield damage(rng, row, 0.15, 0.03) | {"entity": str(entity)}


def songs(sizes: Sizes, rows: int, seed: int = 1) -> Iterator[Row]:
    """Tracks of albums, in five catalogues that each write them their own way."""
    rng = random.Random(seed)
    word, name = Words(rng, 8000, 3), Words(rng, 3000)
    artist = album = year = ""
    for entity in range(rows):
        if not artist or rng.random() < 0.4:
            artist, album, year = (
                name(rng.randint(1, 2)),
                word(rng.randint(1, 4)),
                str(rng.randint(1970, 2020)),
            )
        title, seconds, number = word(rng.randint(1, 5)), rng.randint(100, 420), rng.randint(1, 14)
        plain = {"number": str(number), "title": title, "length": str(seconds), "artist": artist}
        plain |= {"album": album, "year": year, "language": rng.choice(("English",) * 4 + ("German",))}
        styles: list[Row] = [
            {"title": f"{title} - {album}", "album": None, "length": f"{seconds // 60}:{seconds % 60:02}"},
            {"title": f"{artist} - {title}", "artist": None, "year": year[2:]},
            {"title": f"{number:03}-{title}", "album": f"{album} ({year})", "year": None},
            {"length": f"{seconds / 60:.3f}", "year": f"'{year[2:]}"},
            {"length": f"{seconds}000", "number": f"{number:02}"},
        ]
        for source in rng.sample(range(5), min(5, sizes(rng))):
            row = damage(rng, plain | styles[source], 0.12, 0.08)
            yield row | {"source": f"shop{source}", "entity": str(entity)}


def companies(sizes: Sizes, rows: int, seed: int = 1) -> Iterator[Row]:
    """A CRM export. A firm is entered again by another owner, on another day, and spelled another way."""
    rng = random.Random(seed)
    name, trade, place = Words(rng, 20_000, 200), Words(rng, 20), Words(rng, 300)
    owners = [name(2).title() for _ in range(30)]
    forms = (("Inc", ", Inc.", "Incorporated"), ("Ltd", "Limited"), ("GmbH", "G.m.b.H.", "GmbH & Co. KG"))
    for entity in range(rows):
        firm, form, phone = f"{name()} {trade()}", rng.choice(forms), rng.randint(10**6, 10**7 - 1)
        street, city = f"{rng.randint(1, 200)} {place()}", place()
        for _ in range(sizes(rng)):
            row: Row = {
                "name": f"{firm.title()} {rng.choice((*form, ''))}",
                "website": f"{rng.choice(('', 'www.', 'https://www.'))}{firm.replace(' ', '')}.example",
                "phone": f"{rng.choice(('555', '(555) ', '+1 555 '))}{phone}",
                "street": f"{street} {rng.choice(('Street', 'St'))}",
                "city": city,
            }
            created = f"{rng.randint(2015, 2025)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
            about_the_row = {"owner": rng.choice(owners), "created": created}
            yield damage(rng, row, 0.05, 0.1) | about_the_row | {"entity": str(entity)}


def products(sizes: Sizes, rows: int, seed: int = 1) -> Iterator[Row]:
    """A catalogue of models that come in several colours, each a product of its own."""
    rng = random.Random(seed)
    brand, line, kind = Words(rng, 20), Words(rng, 5000, 100), Words(rng, 30)
    for model in range(rows):
        maker, name, price = brand(), f"{line()} {kind(2)}", rng.uniform(10, 400)
        code = f"{line()[:2].upper()}-{rng.randint(100, 9999)}"
        for colour in rng.sample(("Black", "White", "Red", "Green"), rng.choice((1, 1, 2, 3, 4))):
            barcode = str(rng.randrange(10**12, 10**13))
            titles = (f"{maker} {name} {code} {colour}", f"{name} by {maker} ({colour})")
            for copy in range(sizes(rng)):
                yield {
                    "title": rng.choice(titles) if copy else titles[0],
                    "brand": maker,
                    "sku": f"SKU-{rng.randrange(10**5, 10**6)}",
                    "barcode": barcode if rng.random() < 0.7 else None,
                    "price": f"{price * rng.uniform(0.95, 1.05):.2f}",
                    "entity": f"{model} {colour}",
                }


def table(generated: Iterable[Row], rows: int) -> pa.Table:
    """The first `rows` rows, shuffled, with an `id` that says nothing about them."""
    columns: dict[str, list[str | None]] = {}
    for _, row in zip(range(rows), generated, strict=False):
        for name, value in row.items():
            columns.setdefault(name, []).append(value)
    order = random.Random(0).sample(range(rows), rows)
    shuffled = pa.table({name: pa.array(values, pa.string()) for name, values in columns.items()}).take(order)
    return shuffled.add_column(0, "id", pa.array([f"r{number:07}" for number in range(rows)]))


def save(records: pa.Table, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    pq.write_table(records.drop_columns("entity"), folder / "records.parquet")
    pq.write_table(records.select(["id", "entity"]), folder / "truth.parquet")
