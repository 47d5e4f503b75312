// Makes a search result quote the prose that matched, and land on it.
(() => {
  "use strict";

  const PROSE = "article :is(h2, h3, p, li:not(:has(p)), td, dt)";
  const SNIPPET = 120; // characters on either side of the match
  const API = "chapters/api";

  // A search ignores quotation marks, hyphens and the like. A dot stays, for "Figure 5.2".
  const wordsOf = (query) => query.match(/[\p{L}\p{N}_]+(\.[\p{L}\p{N}_]+)*/gu) ?? [];
  const inARow = (words) =>
    new RegExp(words.join("[^\\p{L}\\p{N}]+").replaceAll(".", "\\."), "iu");

  // The first element that holds the phrase, or else one of its words, and the match in its text.
  function locate(page, query) {
    const blocks = [...page.querySelectorAll(PROSE)].filter((block) => !block.closest("nav"));
    const words = wordsOf(query);
    if (words.length === 0) return null;
    const longestFirst = words.toSorted((a, b) => b.length - a.length);
    for (const wanted of [words, ...longestFirst.map((word) => [word])].map(inARow)) {
      const block = blocks.find((each) => wanted.test(each.textContent));
      if (block) return { block, match: wanted.exec(block.textContent) };
    }
    return null;
  }

  function excerpt(text, start = 0, length = SNIPPET) {
    const [from, to] = [Math.max(start - SNIPPET, 0), start + length + SNIPPET];
    return (from ? "…" : "") + text.slice(from, to) + (to < text.length ? "…" : "");
  }

  // A result with an anchor is a picture, a heading or an equation, and quotes its own words.
  function summary(html, query, anchor) {
    const page = new DOMParser().parseFromString(html, "text/html");
    const target = page.getElementById(anchor.slice(1));
    for (const each of page.querySelectorAll(".headerlink")) each.remove();
    for (const each of page.querySelectorAll(".math")) each.replaceWith("…");
    const own = target?.alt ?? target?.textContent.trim();
    const match = locate(page, query)?.match;
    const context = Object.assign(document.createElement("p"), { className: "context" });
    if (target?.isConnected) context.textContent = excerpt(own);
    else if (match) context.textContent = excerpt(match.input, match.index, match[0].length);
    return context;
  }

  function improveResults(results) {
    const query = new URLSearchParams(location.search).get("q") ?? "";
    const search = Search.query;
    Search.query = (typed) => search(wordsOf(typed).join(" "));
    Search.makeSearchSummary = (html, _, anchor) => summary(html, query, anchor);
    // The API's entries are found by name. As one page it has nearly every word, so it goes last.
    Scorer.score = ([page, , anchor, , score]) => (page === API && !anchor ? 0 : score);
    // An excerpt needs its page, which a browser refuses to fetch from disk.
    DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = location.protocol !== "file:";
    new MutationObserver(() => {
      for (const link of results.querySelectorAll("a[href]")) {
        const address = new URL(link.href);
        if (!address.hash) address.searchParams.set("find", query);
        link.href = address;
      }
    }).observe(results, { childList: true, subtree: true });
  }

  async function land(query) {
    const found = locate(document, query);
    if (!found) return;
    found.block.classList.add("is-found");
    found.block.closest("details")?.setAttribute("open", "");
    await window.MathJax?.startup?.promise; // typesetting moves everything
    await document.fonts.ready;
    found.block.scrollIntoView({ block: "center", behavior: "instant" });
  }

  document.addEventListener("DOMContentLoaded", () => {
    const results = document.getElementById("search-results");
    if (results) improveResults(results);
  });
  window.addEventListener("load", () => {
    const address = new URL(location.href);
    const query = address.searchParams.get("find");
    if (!query) return;
    address.searchParams.delete("find"); // or a reload would land again
    history.replaceState(null, "", address);
    land(query);
  });
})();
