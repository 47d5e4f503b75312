"""The built site in Chromium, served from a sub-path with every other host blocked."""

import html
import re
from pathlib import Path
from urllib.parse import unquote, urldefrag, urlparse

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.notebooks import CHAPTERS, ROOT

NAMES = [path.stem for path in CHAPTERS]
CONTENTS = re.findall(r"(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text())
PAGES = [name.replace("chapters/", "").replace("docs/", "../docs/") for name in CONTENTS]
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True}
TOO_WIDE = """() => [document.documentElement, ...document.querySelectorAll("div.math")]
    .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.id || box.tagName)"""
BROKEN_VALUES = r"""() => [...document.querySelectorAll("article :is(td, th)")].flatMap(cell => {
    const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT), broken = [];
    while (texts.nextNode()) {
        for (const value of texts.currentNode.data.matchAll(/\d (±|to) -?\d|\d %|\de-\d/g)) {
            const range = new Range();
            range.setStart(texts.currentNode, value.index);
            range.setEnd(texts.currentNode, value.index + value[0].length);
            if (range.getClientRects().length > 1) broken.push(cell.textContent);
        }
    }
    return broken;
})"""


def is_loaded(picture):
    return picture.evaluate("image => image.decode().then(() => image.naturalWidth > 0)")


@pytest.mark.parametrize("name", PAGES)
def test_a_page(visit, site, name):
    """Loading a page takes longer than most checks, so they share one visit."""
    page = visit(name, color_scheme="light", **PHONE)
    check_on_a_phone(page, site)
    page.set_viewport_size({"width": 1280, "height": 720})
    check_with_axe(page, "light")
    page.add_style_tag(content="* { transition: none !important }")  # or axe meets colors midway
    page.emulate_media(color_scheme="dark")
    # The themes differ only in their colors.
    check_with_axe(page, "dark", runOnly=["color-contrast", "link-in-text-block"])
    if name in NAMES:
        check_that_every_control_changes_its_figure(page, site)


def check_on_a_phone(page, site):
    assert page.evaluate(TOO_WIDE) == []
    assert page.evaluate(BROKEN_VALUES) == []
    assert page.locator("link[rel~=icon]").count() == 1  # or a browser asks for /favicon.ico
    assert page.locator("mjx-container").count() == page.locator("article .math").count()
    assert page.locator("mjx-merror, article img:not([alt]), article img[alt$='.png']").count() == 0
    own = {urlparse(url).path.split("/", 2)[2] for url in page.loaded if "/_static/" not in url}
    assert sum((site / path).stat().st_size for path in own) < 1_500_000
    assert not any(path.endswith(".webp") for path in own)  # frames load on demand


def check_with_axe(page, theme, **options):
    expect(page.locator("html")).to_have_attribute("data-theme", theme)
    options |= {"resultTypes": ["violations"], "preload": False}  # it misreads the theme's @import
    violations = Axe().run(page, "article", options).response["violations"]
    serious = [found for found in violations if found["impact"] in ("serious", "critical")]
    assert [(found["id"], found["nodes"][0]["html"][:200]) for found in serious] == []


def check_that_every_control_changes_its_figure(page, site):
    picture, frames = page.locator(".explorer-picture"), []
    labels = page.locator(".explorer label").all_inner_texts()
    assert labels
    for label in labels:
        slider = page.locator(".explorer").get_by_label(label, exact=True)
        for key in ("Home", "End", "ArrowLeft", "ArrowRight"):
            slider.press(key)
            frames.append(picture.get_attribute("src"))
        assert is_loaded(picture)
        before, after = ((site / "chapters" / source).read_bytes() for source in frames[-2:])
        assert before != after


def test_play_pause_and_touch_from_a_folder_on_disk(visit, site):
    page = visit(NAMES[4], root=site.as_uri(), **PHONE)
    slider, button = page.get_by_label("time", exact=True), page.locator(".explorer button")
    slider.tap(position={"x": 2, "y": 10})
    expect(slider).to_have_value("0")
    button.tap()
    expect(slider).not_to_have_value(re.compile("^[01]$"))
    button.tap()
    paused = slider.input_value()
    page.wait_for_timeout(1000)
    assert slider.input_value() == paused
    assert is_loaded(page.locator(f"img[src$='/{paused}.webp']"))
    assert page.locator("mjx-container").count() > 0


def test_without_javascript_a_still_stands_in(visit):
    page = visit(NAMES[4], java_script_enabled=False)
    expect(page.locator(".explorer-picture")).to_be_visible()
    assert page.locator(".explorer input").count() == 0


def test_a_citation_lands_on_its_entry(visit, site):
    page = visit(NAMES[1])
    page.get_by_role("link", name="Hajek (1988)").click()
    expect(page.locator("p:target")).to_contain_text("Cooling schedules")
    expect(page.locator("p:target")).to_be_in_viewport()
    for name in NAMES:
        article = (site / f"chapters/{name}.html").read_text().partition("<article")[2]
        assert 'references.html"' not in article.partition("</article>")[0]


def test_after_back_the_sliders_and_the_picture_agree(visit, address):
    page = visit(NAMES[4])
    slider, picture = page.get_by_label("time", exact=True), page.locator(".explorer-picture")
    first = slider.input_value()
    slider.press("End")
    page.goto(f"{address}/chapters/ledger.html")
    page.evaluate("history.back()")
    page.wait_for_selector("html[data-ready] .explorer input")
    shown = re.search(r"(\d+)\.webp", picture.get_attribute("src"))
    assert slider.input_value() == (shown[1] if shown else first)


def test_on_a_slow_link_the_sentence_waits_for_its_picture(visit):
    page, held = visit(NAMES[4]), []
    page.route("**/*.webp", lambda route: held.append(route))
    reading = page.locator(".explorer-reading")
    before = reading.inner_text()
    page.get_by_label("time", exact=True).press("End")
    expect(page.locator(".explorer-picture")).to_have_css("opacity", "0.4")
    assert reading.inner_text() == before
    held[0].continue_()
    expect(reading).not_to_have_text(before)
    expect(page.locator(".explorer-picture")).to_have_css("opacity", "1")


def test_on_a_phone_sliders_keep_their_length_and_the_score_fits(visit):
    page = visit(NAMES[6], **PHONE)
    slider, lengths = page.get_by_label("spacing", exact=True), set()
    for key in ("Home", "End"):
        slider.press(key)
        lengths.add(slider.bounding_box()["width"])
    assert len(lengths) == 1
    score = visit("index", **PHONE).locator("table", has_text="cannot be tested").bounding_box()
    assert score["x"] + score["width"] <= 390


@pytest.mark.parametrize("kind", ["figure", "explorer"])
def test_on_a_phone_a_tap_enlarges_a_picture_in_its_place(visit, kind):
    page = visit(NAMES[4], is_mobile=True, **PHONE)
    picture = page.locator(f".{kind}-picture").first
    assert is_loaded(picture)
    small = picture.bounding_box()["width"]
    picture.tap(position={"x": small - 5, "y": 20})
    large = picture.bounding_box()
    assert large["width"] == picture.evaluate("image => image.naturalWidth") > 2 * small
    assert large["x"] + large["width"] < 420  # the right edge was tapped, and is what shows
    assert page.evaluate(TOO_WIDE) == []
    page.get_by_role("button", name="Shrink").tap()
    assert picture.bounding_box()["width"] == small


def test_on_a_phone_the_contents_close_when_a_link_is_followed(visit):
    page = visit(NAMES[4], **PHONE)
    page.locator(".secondary-toggle").tap()
    page.locator("dialog[open]").get_by_role("link", name="Exercises").tap()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.get_by_role("heading", name="Exercises")).to_be_in_viewport()


def test_from_disk_a_download_says_where_its_file_is(visit, site):
    page = visit(NAMES[4], root=site.as_uri())
    here = page.url
    for link in page.locator("p.downloads a[download]").all():
        link.click()
        path = Path(page.locator(".file-note code").inner_text())
        assert path.is_file()
        assert path.as_uri() == link.evaluate("link => link.href")
    expect(page.locator(".file-note")).to_be_in_viewport()
    assert page.url == here


def test_the_page_of_figures_has_its_pictures_and_verdicts(visit):
    page = visit("figures")
    assert page.locator("article img").count() == 11
    assert (
        page.locator("article a[href*='#claim-']").count() == page.locator("article strong").count()
    )


def test_the_api_reference_has_full_names_links_returns_and_examples(visit):
    page = visit("api")
    entry = page.locator("dl.py:has(> dt[id='mcsupport.tsp.read'])")
    expect(entry).to_contain_text("mcsupport.tsp.read(")
    expect(entry).to_contain_text('mc.tsp.read("cities.csv")')
    expect(entry.locator("dd a[href='#mcsupport.tsp.Cities']").first).to_be_visible()
    text = page.locator("article").inner_text()
    assert "Alias for field" not in text
    assert "(best_energy)" not in text


def test_no_internal_link_is_broken(site):
    texts = {path.resolve(): path.read_text() for path in site.glob("[cd]*/*.html")}
    assert len(texts) == len(PAGES)
    for path, text in texts.items():
        for link in re.findall(r'(?:href|src)="(?!https?:|data:)([^"]*)"', text):
            file, anchor = urldefrag(html.unescape(link))
            target = (path.parent / unquote(file.partition("?")[0])).resolve() if file else path
            assert target.exists(), (path.name, link)
            assert not anchor or f'id="{anchor}"' in texts[target], (path.name, link)
