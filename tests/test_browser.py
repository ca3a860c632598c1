"""The HTML in real Chromium."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright
from support import ROOT

import clfreport


@pytest.fixture(scope="module")
def visit(need, tmp_path_factory):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    need(chromium, "Chromium is not on the PATH")
    folder = tmp_path_factory.mktemp("pages")
    for name in ("tickets", "scores"):
        clfreport.run(ROOT / "examples" / name / "audit.yaml").save(folder / name, "html")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)

        def open_page(name="tickets", **options):
            tab, seen = browser.new_page(**options), []
            tab.on("request", lambda request: seen.append(request.url))
            tab.on("pageerror", lambda error: seen.append(str(error)))
            tab.goto(url := (folder / name / "report.html").as_uri())
            assert [one for one in seen if not one.startswith("data:")] == [url]
            return tab

        yield open_page
        browser.close()


@pytest.mark.parametrize("name", ["tickets", "scores"])
def test_it_passes_an_accessibility_check(visit, name):
    found = Axe().run(visit(name, bypass_csp=True)).response["violations"]
    assert not [(one["id"], one["nodes"][0]["html"], one["nodes"][0]["failureSummary"]) for one in found]


def test_tables_sort_and_filter(visit):
    tab = visit()
    table = tab.locator("#classes table").first
    table.get_by_role("button", name="Rows").click()
    assert table.locator("tbody td").first.inner_text() == "Suspected fraud"
    tab.locator("#classes input").first.fill("pass")
    assert table.locator("tbody").first.locator("tr:visible").count() == 1


def test_counts_switch_to_shares_without_javascript(visit):
    form = visit(java_script_enabled=False).locator("form.switch").first
    tile, total = form.locator("tbody td").first, int(form.locator("tbody .total").first.inner_text())
    count = int(tile.inner_text())
    form.get_by_label("Share of the row").check()
    assert tile.inner_text() == f"{count / total:.1%}"


@pytest.mark.parametrize("name", ["tickets", "scores"])
def test_it_fits_a_phone(visit, name):
    assert visit(name, viewport={"width": 375, "height": 700}).evaluate("document.documentElement.scrollWidth") <= 375
