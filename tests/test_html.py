"""The matrix, in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from helpers import EVENT, MANIFEST, PIPE, require

pytestmark = pytest.mark.xdist_group("browser")
MARKUP = "</script><img src=x onerror=document.title=1>"


@pytest.fixture(scope="module")
def browser():
    program = require(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, sample, tmp_path):
    sample.replace(EVENT, PIPE, "")
    sample.replace(MANIFEST, "Multiply two tiles.", MARKUP)
    file = tmp_path / "matrix.html"
    sample.ok("report", "--html", file)
    page, events = browser.new_page(), []
    page.on("pageerror", lambda error: events.append(error))
    page.on("request", lambda request: events.append(request.url))
    page.goto(file.as_uri())
    yield page
    assert events == [file.as_uri()], "the page is self-contained, and raises no error"


def cell(page, name, column):
    return page.locator(f'td a[title^="{name} · {column}:"]')


def test_cells_are_coloured_by_state(page):
    expect(cell(page, "TADD", "pipes")).to_have_class("error")
    expect(cell(page, "TMADD", "nav")).to_have_class("warning")
    expect(cell(page, "TSTORE", "ops")).to_have_class("present")
    expect(cell(page, "TGATHER", "a5 build")).to_have_class("absent")


def test_filters(page):
    shown = page.locator("tbody tr:visible th")
    page.fill("#filter", "tmul")
    expect(shown).to_have_text(["TMUL", "TMULA", "TMULS"])
    page.fill("#filter", "nav-missing")
    expect(shown).to_have_text(["TMADD"])
    page.fill("#filter", "")
    page.select_option("#state", "error")
    expect(shown).to_have_text(["TADD"])


def test_a_cell_opens_its_findings_and_a_use_leads_to_its_definition(page):
    cell(page, "TADD", "pipes").click()
    expect(page.locator("#details")).to_contain_text("falls back silently to PIPE_ALL")
    cell(page, "TMULA", "uses").click()
    expect(page.locator("#details")).to_contain_text("tmula_kernel.cpp:8")
    page.locator("#details pre a").first.click()
    expect(page.locator("#details")).to_contain_text("PTO_INST RecordEvent TMULA(")


def test_repository_text_stays_text(page):
    cell(page, "TMUL", "manifest").click()
    expect(page.locator("#details")).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)
    expect(page).to_have_title("repo")
