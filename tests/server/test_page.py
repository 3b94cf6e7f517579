"""The page in headless Chromium, on loopback. LEVT_SCREENSHOTS may name a folder for pictures of it."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.server.serving import KEY

DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 360, "height": 740}
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-first-run",
    "--no-proxy-server",
]
DROP = """([name, content]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([content], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not path:
        (pytest.fail if os.environ.get("LEVT_REQUIRE_ALL") else pytest.skip)("needs `chromium` on the PATH")
    with sync_playwright() as driver, driver.chromium.launch(executable_path=path, args=OFFLINE) as browser:
        yield browser


@pytest.fixture
def locked_page(browser, api):
    """The page as a newcomer gets it. No script may fail, and nothing may come from elsewhere."""
    errors, addresses = [], []
    with browser.new_context(viewport=DESKTOP, reduced_motion="reduce") as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error.message))
        page.on("request", lambda request: addresses.append(request.url))
        page.goto(api.url)
        yield page
    assert errors == []
    assert [url for url in addresses if not url.removeprefix("blob:").startswith(f"{api.url}/")] == []


@pytest.fixture
def page(locked_page):
    enter_key(locked_page, KEY)
    expect(locked_page.locator("#glossary")).to_contain_text("None")
    return locked_page


def enter_key(page, key):
    page.get_by_label("Key", exact=True).fill(key)
    page.keyboard.press("Enter")


def check_widths(page, name):
    """Nothing makes the page scroll sideways, on a phone or on a desktop."""
    for size in (PHONE, DESKTOP):
        page.set_viewport_size(size)
        assert page.evaluate("() => document.documentElement.scrollWidth") <= size["width"]
        if folder := os.environ.get("LEVT_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{size['width']}.png"), full_page=True)


def test_the_key_is_asked_for_until_it_is_right(locked_page):
    page = locked_page
    enter_key(page, "wrong")
    expect(page.get_by_text("That key is not right.")).to_be_visible()
    check_widths(page, "key")
    enter_key(page, KEY)
    page.locator("#source").fill("Hello")
    expect(page.locator("#target")).to_have_text("HELLO")
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_a_glossary_is_typed_in_and_its_terms_are_highlighted(page, api):
    page.get_by_role("link", name="Glossaries").click()
    expect(page.get_by_text("No glossaries yet")).to_be_visible()
    page.get_by_role("button", name="New glossary").click()
    expect(page.get_by_label("Name")).to_be_focused()
    for text, key in [("Pets", "Tab"), ("", "Tab"), ("dog", "Tab"), ("Köter", "Enter"), ("cat", "Tab")]:
        page.keyboard.insert_text(text)
        page.keyboard.press(key)
    page.keyboard.insert_text("Mieze")
    check_widths(page, "editor")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#glossary-list")).to_contain_text("English → German · 2 terms")
    check_widths(page, "glossaries")
    assert [one["name"] for one in api.get("/v3/glossaries").json()["glossaries"]] == ["Pets"]

    page.get_by_role("link", name="Text").click()
    page.locator("#source").press_sequentially("My dog\nA cat?")
    expect(page.locator("#target")).to_have_text("MY Köter A Mieze?")
    expect(page.locator("#target mark")).to_have_text(["Köter", "Mieze"])
    expect(page.locator("#target mark.doubtful")).to_have_text("Mieze")
    expect(page.locator("#text-notes")).to_have_text("Line 2: “Mieze” may not fit here.")
    check_widths(page, "text")


def test_a_dropped_file_comes_back_from_the_chosen_model(page, api):
    model = api.models["en-de-small"]
    model.gate.clear()
    page.locator("#direction").select_option("en-de-small de")
    page.evaluate(DROP, ["notes.txt", "Please wait\nI fail\n"])
    assert model.is_waiting.wait(30)
    expect(page.locator("#jobs progress")).to_be_visible()
    model.gate.set()
    expect(page.locator("#jobs")).to_contain_text("Line 2, “I fail”: it is too long")
    page.evaluate(DROP, ["scan.pdf", "%PDF-"])
    expect(page.locator("#jobs")).to_contain_text("scan.pdf is of no format")
    check_widths(page, "documents")
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download").click()
    assert saved.value.suggested_filename == "notes.de.txt"
    assert saved.value.path().read_text() == "PLEASE WAIT\nI fail\n"


def test_a_failure_is_shown_and_can_be_tried_again(page):
    page.context.set_offline(True)
    page.locator("#source").fill("Hello\nI fail")
    expect(page.locator("#text-notes")).to_contain_text("The server cannot be reached.")
    check_widths(page, "unreachable")
    page.context.set_offline(False)
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#target")).to_have_text("HELLO I fail")
    expect(page.locator("#text-notes")).to_have_text("Line 2: Not translated: it is too long.")
