"""What depends most on the browser, once more in Firefox."""

from marionette_driver import By, Wait
from marionette_driver.keys import Keys

from tests.notebooks import CHAPTERS


def until(firefox, expression):
    return Wait(firefox, 30).until(lambda _: firefox.execute_script(f"return {expression}"))


def test_an_explorer_works_and_agrees_with_its_slider_after_back(address, firefox):
    firefox.navigate(f"{address}/chapters/{CHAPTERS[4].stem}.html")
    until(firefox, "document.documentElement.dataset.ready")
    assert firefox.find_elements(By.TAG_NAME, "mjx-container")
    reading = "document.querySelector('.explorer-reading').textContent"
    first = until(firefox, reading)
    firefox.find_element(By.CSS_SELECTOR, ".explorer input").send_keys(Keys.END)
    until(firefox, f"{reading} != {first!r}")
    firefox.navigate(f"{address}/chapters/ledger.html")
    firefox.go_back()
    position = until(firefox, "document.querySelector('.explorer input')?.value")
    assert (until(firefox, reading) != first) == (position == "24")


def test_the_glossary_lands_on_a_term(address, firefox):
    firefox.navigate(f"{address}/chapters/glossary.html")
    firefox.find_element(By.CSS_SELECTOR, "#term-jackknife a").click()
    top = "document.querySelector('html[data-ready] a:target')?.getBoundingClientRect().top"
    assert until(firefox, f"{top} > 0 && {top} < innerHeight")


def test_a_search_lands_on_its_words(address, firefox):
    firefox.navigate(f"{address}/search.html?q=%22detailed-balance%22")
    link = "document.querySelector('#search-results a[href*=\"01-\"][href*=find]')?.href"
    firefox.navigate(until(firefox, link))
    until(firefox, "window.scrollY > 0")
    assert "detailed balance" in firefox.find_element(By.CLASS_NAME, "is-found").text
