// The demo's first screen: a shop's search box over the sample catalog. Its searches fill the other screens.

import { call, change } from "./api.js";
import { counted } from "./format.js";
import { draft, params, remember, saveDraft } from "./memory.js";
import { action, card, el, empty, field, heading, hint, link, region, words } from "./ui.js";

export function sample({ examples }) {
  const box = el("input", { type: "search", value: params().get("text"), maxlength: 256 });
  let asked = null;

  /** `taken` is the suggestion that led here. */
  function search(text, taken) {
    box.value = text;
    remember({ text });
    asked = { text, taken };
    return results.load();
  }

  const results = region(async () => {
    // A reload or Back shows the last search again, and does not count it twice.
    if (asked?.text.trim()) saveDraft("sample", { ...asked, ...(await call("SearchSample", { text: asked.text })) });
    const last = draft("sample");
    if (!last || last.text !== params().get("text"))
      return empty("Search the catalog", "Misspell something, or click an example.");
    return [last.hits.length ? hits(last) : noHits(last, search), hint(...onward(last.taken?.typed ?? last.text))];
  });
  const onsubmit = (event) => (event.preventDefault(), search(box.value));
  const example = (text) => action("button.chip", {}, words(text), () => search(text));
  setTimeout(() => box.focus());
  return [
    heading(
      "Search the sample catalog",
      "Titles in Chinese, Japanese and English. Each search and click is counted, as on a real site.",
    ),
    el(
      "form.row.large",
      { role: "search", onsubmit },
      el("div.grow", field("Query", box)),
      el("button.primary", "Search"),
    ),
    el(
      "div.halves",
      card("", results),
      card(
        "Examples",
        examples.map(({ title, queries }) =>
          el("div.examples", el("span.hint", title), el("div.controls", queries.map(example))),
        ),
      ),
    ),
  ];
}

const feedback = (event) => call("SendFeedback", { events: [event] });

function hits({ hits, taken }) {
  const clicked = (position) =>
    change(() => feedback({ action: "click", position, ...taken }), "The click is counted.");
  const hit = (title, i) =>
    el("li", taken ? action("button.link", {}, words(title), () => clicked(i + 1)) : words(title));
  return el("div.outcome", { role: "status" }, el("h2", counted(hits.length, "result")), el("ol.hits", hits.map(hit)));
}

function noHits({ text, suggestions }, search) {
  const offer = (suggested, i) => {
    const pair = { typed: text, suggested };
    const take = () =>
      change(
        () => feedback({ action: "accept", ...pair }),
        "",
        () => search(suggested, pair),
      );
    return [i > 0 && " or ", action("button.link", {}, el("mark", words(suggested)), take)];
  };
  const complain = () =>
    change(
      () => feedback({ action: "complaint", typed: text, suggested: suggestions[0] }),
      "The complaint is counted.",
    );
  return el(
    "div.heading",
    el(
      "div.outcome",
      { role: "status" },
      suggestions.length
        ? [el("h2", "Did you mean ", suggestions.map(offer), "?"), hint("No results for ", words(text), ".")]
        : [el("h2", "No results, and no suggestion"), hint("When it is unsure, it stays silent.")],
    ),
    suggestions.length > 0 && action("button", {}, "Not what I meant", complain),
  );
}

const onward = (text) => [
  link({ section: "explain", text }, "See why"),
  ", find it in ",
  link({ section: "overview" }, "the figures"),
  ", or judge it in ",
  link({ section: "audit" }, "the audit"),
  ".",
];
