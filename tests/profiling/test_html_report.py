import os
import shutil

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from profile_support import profile_of

HOSTILE = '</style></script><img src=x onerror="document.title=1">"\'{{ 7 * 7 }}'


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        (pytest.fail if os.environ.get("SQLGEN_TEST_REQUIRE_BROWSER") else pytest.skip)(
            "no Chromium on the PATH"
        )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report, which must raise no error and ask for nothing."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url.endswith("report.html") or faults.append(request.url))

    def open_(profile):
        profile.write(tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_
    page.close()
    assert faults == []


def test_what_needs_attention_comes_first(show):
    size = np.random.default_rng(0).normal(50, 5, 200)
    table = {
        "size": size,
        "weight": -2 * size,
        "price": [1, 2] * 99 + [900, 1],
        "note": [None, "a", None, "b"] * 50,
        "unit": ["kg"] * 200,
        "email": [f"sample{index}@example.com" for index in range(200)],
    }
    rule = {"Name": "cheap", "CheckExpression": ":c < :v", "SubstitutionMap": {":c": "`price`", ":v": "10"}}
    config = {"EntityDetectorConfiguration": {"EntityTypes": ["EMAIL"]}}
    twice = {name: [*values, values[0]] for name, values in table.items()}
    page = show(profile_of(twice, config, rules={"Name": "r", "Rules": [rule]}))
    found = {
        topic.locator("h3").inner_text().rstrip(" 1"): topic.locator("a").all_inner_texts()
        for topic in page.locator("section:first-of-type .topic").all()
    }
    assert found == {
        "Failed rules": ["price"],
        "Personal data": ["email"],
        "Duplicate rows": [],
        "Missing values": ["note"],
        "Constant columns": ["unit"],
        "Outliers": ["price"],
        "Correlated columns": ["size", "weight"],
    }
    assert page.locator("#column-0 .histogram span").count() == 20
    assert page.locator(".heat td.opposed.strong").all_inner_texts() == ["-1.00"] * 2
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_search_among_300_columns(show):
    page = show(
        profile_of({f"col_{index}": ["a", "b" if index != 250 else None, "c"] for index in range(300)})
    )
    visible = page.locator("article:visible h3")
    page.fill("#search", "COL_29")
    assert visible.all_inner_texts() == ["col_29", *(f"col_29{digit}" for digit in range(10))]
    assert page.inner_text("#shown") == "11 of 300"
    page.click("#attention a")
    assert page.locator("article:target h3").inner_text() == "col_250" and visible.count() == 300
    page.check("#flagged")
    assert visible.all_inner_texts() == ["col_250"]


def test_text_stays_text(show):
    earlier = profile_of({"x": ["a"] * 3}).to_databrew()
    page = show(profile_of({HOSTILE: [1, 2, 3], "y": [2, 4, 6], "x": [HOSTILE] * 3}, compare=earlier))
    assert page.locator("img").count() == 0 and page.locator("script").count() == 1
    assert page.inner_text("#column-0 h3") == page.get_attribute("#column-2 .bars span", "title") == HOSTILE
    assert HOSTILE in page.inner_text("#changes")
