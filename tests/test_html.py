"""The report, in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait

from helpers import CPU, EVENT, MANIFEST, PIPE, require

pytestmark = pytest.mark.xdist_group("browser")
MARKUP = "</script><img src=x onerror=document.title=1>"


@pytest.fixture(scope="module")
def browser():
    program = require(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser, sample, tmp_path):
    sample.replace(f"{CPU}/CMakeLists.txt", "tadd\n", "")
    sample.ok("check", "--update-baseline")
    sample.replace(EVENT, PIPE, "")
    sample.replace(MANIFEST, "Multiply two tiles.", MARKUP)
    sample.append("README.md", "\n[x](gone.md)\n")
    for number in range(45):
        sample.write(f"kernels/k{number}.cpp", "void f() { TSTORE(a, b); }\n")
    file = tmp_path / "matrix.html"
    sample.ok("report", "--html", file)
    page, events = browser.new_page(viewport={"width": 700, "height": 400}), set()
    page.on("pageerror", lambda error: events.add(str(error)))
    page.on("request", lambda request: events.add(request.url.partition("#")[0]))
    page.goto(file.as_uri())
    yield page
    assert events == {file.as_uri()}, "the page is self-contained, and raises no error"


def cell(page, name, column):
    return page.locator(f'td a[data-row="{name}"][data-column="{column}"]')


def test_findings_land_in_their_row_and_column(page):
    expect(cell(page, "TADD", "pipes")).to_have_text("1!")
    expect(cell(page, "TADD", "test-lists")).to_have_class("error")
    expect(cell(page, "TADD", "test-folders")).to_have_class("present")
    expect(cell(page, "TMADD", "nav")).to_have_text("1")
    expect(cell(page, "(no instruction)", "other")).to_have_class("error")
    expect(cell(page, "TGATHER", "a5 build")).to_have_class("absent")


def test_counts_are_those_of_check_under_every_filter(page, sample):
    everything, new = sample.findings("--no-baseline"), sample.findings()
    filters = [
        ("", everything),
        ("status=new", new),
        ("status=accepted", [each for each in everything if each not in new]),
        ("severity=error", [each for each in everything if each["severity"] == "error"]),
        ("rule=index-mismatch", sample.findings("--no-baseline", "--select", "index-mismatch")),
        ("name=TADD", sample.findings("--no-baseline", "--name", "TADD")),
        ("text=event.hpp", sample.findings("--no-baseline", EVENT)),
        ("text=leads+nowhere&status=new", sample.findings("--select", "link-broken")),
    ]
    for given, found in filters:
        page.evaluate("hash => location.hash = hash", given)
        errors = sum(each["severity"] == "error" for each in found)
        expect(page.locator("#totals")).to_contain_text(f"{errors} error")
        expect(page.locator("#list article")).to_have_count(len(found))
        cells = page.locator("tbody tr:visible a.error, tbody tr:visible a.warning").all_inner_texts()
        assert sum(int(text.rstrip("!")) for text in cells) == len(found) > 0, given


def test_a_reload_keeps_the_filters_and_the_cell(page):
    page.get_by_label("Search").fill("tmul")
    expect(page.locator("tbody tr:visible th")).to_have_text(["TMUL", "TMULA", "TMULS"])
    cell(page, "TMULS", "uses").click()
    page.reload()
    expect(page.get_by_label("Search")).to_have_value("tmul")
    expect(cell(page, "TMULS", "uses")).to_be_in_viewport()
    expect(page.locator("tbody th", has_text="TMULS")).to_be_in_viewport()
    page.get_by_text("Clear").click()
    expect(page.locator("#count")).to_have_text("10 of 10 instructions")


def test_a_malformed_link_shows_the_page(page):
    page.evaluate("location.hash = '%E0%A4%A/row=__proto__&column=%'")
    page.reload()
    expect(page.locator("#details")).to_contain_text("Choose a cell")


def test_the_matrix_is_one_tab_stop_with_arrow_keys(page):
    stop = page.locator('td a[tabindex="0"]')
    expect(stop).to_have_count(1)
    stop.focus()
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#details h2")).to_have_text("TADD · public intrinsics")
    expect(stop).to_have_count(1)


def test_a_cell_opens_its_findings_and_a_use_leads_to_its_definition(page):
    cell(page, "TADD", "pipes").click()
    expect(page.locator("#details")).to_contain_text("falls back silently to PIPE_ALL")
    expect(page.locator("#details article .place")).to_have_count(2)
    cell(page, "TSTORE", "uses").click()
    expect(page.locator("#details")).to_contain_text("the first 40 of")
    page.locator("#details pre a").first.click()
    expect(page.locator("#details")).to_contain_text("PTO_INST RecordEvent TSTORE(")


def test_repository_text_stays_text(page):
    cell(page, "TMUL", "manifest").click()
    expect(page.locator("#details")).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)
    expect(page).to_have_title("repo")


def test_a_phone_does_not_scroll_sideways(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_in_firefox(sample, tmp_path):
    if not shutil.which("geckodriver") or not (firefox := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox and geckodriver")
    sample.replace(EVENT, PIPE, "")
    sample.ok("report", "--html", tmp_path / "matrix.html")
    options = webdriver.FirefoxOptions()
    options.add_argument("--headless")
    options.binary_location = firefox
    with webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver"))) as driver:
        driver.get((tmp_path / "matrix.html").as_uri() + "#severity=error&row=TADD&column=ops")
        assert driver.find_element("id", "totals").text.startswith("1 error, 0 warnings.")
        driver.find_element("css selector", 'td a[tabindex="0"]').send_keys(Keys.ARROW_RIGHT)
        driver.switch_to.active_element.send_keys(Keys.ENTER)
        WebDriverWait(driver, 5).until(lambda _: "PIPE_ALL" in driver.find_element("id", "details").text)
