"""The site's search, in Chromium."""

import hashlib
import re

import pytest
from playwright.sync_api import expect

RESULTS = "#search-results li"


@pytest.fixture
def search(visit):
    def results_for(query, **options):
        page = visit("../search", **options)
        page.locator("article input[name=q], .bd-search-container input").fill(query)
        page.keyboard.press("Enter")
        page.get_by_text(re.compile("Search finished|did not match")).wait_for()
        return page

    return results_for


def follow(page, title):
    """Clicks the result with that title, and returns its excerpt."""
    result = page.locator(RESULTS, has=page.locator("a", has_text=title)).first
    excerpt = result.locator(".context").inner_text()
    assert "\\" not in "".join(page.locator(".context").all_inner_texts())
    result.locator("a").click()
    page.wait_for_selector("html[data-ready] .is-found")
    return excerpt


@pytest.mark.parametrize(
    ("query", "title", "phrase"),
    [
        ("2-opt", "Tempering the salesman", "2-opt"),
        ('"detailed balance"', "Metropolis sampling", "detailed balance"),
        ("\N{LEFT DOUBLE QUOTATION MARK}burn in", "Metropolis sampling", "burn-in"),
        ("round-trip", "Parallel tempering", "round trip"),
    ],
)
def test_a_search_quotes_prose_and_lands_on_it(search, query, title, phrase):
    page = search(query)
    assert phrase in follow(page, title).lower()
    expect(page.locator(".is-found")).to_contain_text(phrase, ignore_case=True)
    expect(page.locator(".is-found")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("query", "target", "excerpt"),
    [
        ("Figure 5", "figures.html#figure-5-", "Figure 5: "),
        ("figure 9", "figures.html#figures-8-9-", "Figures 8, 9 and 10"),
        ("Figure 5.2", "#figure-5-2", "Figure 5.2. "),
        ("equation 1.3", "#equation-1-3", ""),
        ("mc.anneal", "api.html#mcsupport.anneal", None),
    ],
)
def test_what_has_a_number_or_a_name_is_found_first(search, query, target, excerpt):
    first = search(query).locator(RESULTS).first
    assert target in first.locator("a").get_attribute("href")
    if excerpt:
        expect(first.locator(".context")).to_contain_text(excerpt)


def test_a_reload_after_a_search_stays_where_the_reader_is(search):
    page = search("detailed balance")
    follow(page, "Metropolis sampling")
    expect(page.locator(".is-found")).to_be_in_viewport()
    heading = page.get_by_role("heading", name="Exercises")
    heading.evaluate("heading => heading.scrollIntoView({block: 'center', behavior: 'instant'})")
    page.reload()
    page.wait_for_selector("html[data-ready]")
    assert page.locator(".is-found").count() == 0
    expect(heading).to_be_in_viewport()


def test_from_disk_a_search_lands_without_an_error(search, site):
    page = search("jackknife", root=site.as_uri())
    page.locator(RESULTS).get_by_role("link", name="Ising").click()
    page.wait_for_selector("html[data-ready] .is-found")
    expect(page.locator(".is-found")).to_be_in_viewport()


def test_a_new_index_has_a_new_address(site):
    digest = hashlib.sha256((site / "searchindex.js").read_bytes()).hexdigest()
    page = (site / "search.html").read_text()
    assert f'src="searchindex.js?v={digest[:8]}"' in page
    assert re.findall(r'<script src="([^"?]*)"', page) == []
