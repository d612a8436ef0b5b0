// Search, filters and keys. Every page can be read without it, and it writes no markup.
"use strict";

const LONG_ID = /\b[0-9a-f]{12,}\b/g;
const ID_START = /^[0-9a-f]{4,}$/;
const SNIPPET_LENGTH = 140;

// A word is found anywhere, but a number only whole: "6" is neither "16" nor "A6". Quotes keep words together.
function parseSearch(query) {
  return [...query.toLowerCase().matchAll(/"([^"]*)"?|\S+/g)]
    .map(([word, phrase]) => (phrase ?? word).trim())
    .filter(Boolean)
    .map((text) => {
      const literal = text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
      const before = /^\d/.test(text) ? "(?<![a-z0-9])" : "";
      const after = /\d$/.test(text) ? "(?!\\d)" : "";
      return { text, pattern: new RegExp(before + literal + after, "i") };
    });
}

// An id in a message is found by its start, as the row's own is.
function readRow(element) {
  const { marks, words, ids } = element.dataset;
  return {
    element,
    marks: new URLSearchParams(marks),
    words: words.replace(LONG_ID, "…"),
    ids: [...ids.split(" "), ...(words.match(LONG_ID) ?? [])],
    shown: element.innerText,
    snippet: element.querySelector(".match"),
  };
}

function hasTerm(row, { text, pattern }) {
  return pattern.test(row.words) || (ID_START.test(text) && row.ids.some((id) => id.startsWith(text)));
}

function showMatch(row, terms) {
  const unseen = terms.find(({ pattern }) => pattern.test(row.words) && !pattern.test(row.shown));
  row.snippet.hidden = !unseen;
  if (!unseen) return;
  const at = row.words.search(unseen.pattern);
  const start = Math.max(row.words.lastIndexOf("\n", at) + 1, at - SNIPPET_LENGTH / 2);
  row.snippet.textContent = row.words.slice(start, start + SNIPPET_LENGTH).split("\n")[0];
}

function findTarget() {
  return document.getElementById(location.hash.slice(1));
}

function enableFilters(region) {
  const bar = region.querySelector(".filters");
  const controls = [...bar.querySelectorAll("input, select")];
  const [search, ...menus] = controls;
  const clear = bar.querySelector("button");
  const rows = [...region.querySelectorAll("[data-marks]")].map(readRow);

  function apply() {
    const terms = parseSearch(search.value);
    const chosen = menus.filter((menu) => menu.value);
    for (const row of rows) {
      const isChosen = chosen.every((menu) => row.marks.getAll(menu.name).includes(menu.value));
      row.element.hidden = !isChosen || !terms.every((term) => hasTerm(row, term));
      if (row.snippet) showMatch(row, terms);
    }
    const count = rows.filter((row) => !row.element.hidden).length;
    bar.querySelector("output").value = `${count} of ${rows.length}`;
    region.querySelector(".no-match").hidden = count > 0;
    clear.hidden = controls.every((control) => !control.value);
  }

  // The address keeps the choices, so that they survive Back and can be linked to.
  function writeAddress() {
    const chosen = controls.filter((control) => control.value).map((control) => [control.name, control.value]);
    history.replaceState(null, "", `#${new URLSearchParams(chosen)}`);
  }

  function readAddress() {
    const kept = new URLSearchParams(location.hash.slice(1));
    for (const control of controls) {
      const value = kept.get(control.name) ?? "";
      // A choice that no row has must show no row, and not all of them.
      if (control.options && ![...control.options].some((option) => option.value === value)) {
        control.add(new Option(value, value));
      }
      control.value = value;
    }
    apply();
    findTarget()?.scrollIntoView();
  }

  function update() {
    apply();
    writeAddress();
  }

  bar.addEventListener("input", update);
  bar.addEventListener("change", update);
  clear.addEventListener("click", () => {
    for (const control of controls) control.value = "";
    update();
    search.focus();
  });
  addEventListener("hashchange", readAddress);
  bar.hidden = false;
  readAddress();
}

function move(by) {
  const stops = [...document.querySelectorAll("main a, main summary")].filter((stop) => stop.checkVisibility());
  stops[Math.max(0, stops.indexOf(document.activeElement) + by)]?.focus();
}

const KEYS = { "/": () => document.querySelector("input")?.focus(), j: () => move(1), k: () => move(-1) };

document.querySelectorAll(".filtered").forEach(enableFilters);

// Following this link would replace the choices in the address.
document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  document.getElementById("content").focus();
});

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, select")) {
    if (event.key === "Enter" && !event.target.form) move(1);
  } else if (event.key in KEYS && !(event.ctrlKey || event.metaKey || event.altKey)) {
    event.preventDefault();
    KEYS[event.key]();
  }
});
