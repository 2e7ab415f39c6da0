// Try a query: what would be suggested, why each candidate won or lost, and the buttons that change that.

import { call } from "./api.js";
import { entryButton, indexFields, KINDS, liftButton, named, pinButton, place, scopeOf } from "./entries.js";
import { sentence } from "./format.js";
import { params, remember, valuesOf } from "./memory.js";
import { badge, card, debounced, el, empty, field, heading, hint, notice, pair, region, table, words } from "./ui.js";

const CAUSES = {
  misspelling: "It looks like a misspelling",
  wording: "It looks like other wording, which needs a synonym",
  missing: "It looks like missing content",
};
const REASONS = {
  width: "the same characters in another width",
  script: "the same word in another script",
  homophone: "a character with the same sound",
  near_sound: "a similar sound",
  shape: "a character that looks alike",
  context: "a character that the documents suggest",
  missing: "a character left out",
  extra: "a character too many",
  swap: "two characters swapped",
  spelling: "a slip in the spelling",
  conversion: "the wrong kanji for the reading",
  reading: "typed as its reading",
  pinyin: "typed in pinyin",
  initials: "typed as pinyin initials",
  input_mode: "typed in the wrong input mode",
  split: "a space left out",
  join: "a space too many",
  word_order: "words in another order",
  inflection: "another form of the word",
  variant: "another accepted spelling",
  abbreviation: "an abbreviation",
  pinned: "pinned by an admin",
};

const STEPS = {
  search: "The search",
  text: "Its text",
  trigger: "The trigger",
  rank: "The ranker",
  check: "A check",
  shown: "Shown",
};

const isBody = (text) => text.trimStart().startsWith("{");

export function explain({ indices }) {
  const text = el("input", {
    type: "search",
    value: params().get("text"),
    placeholder: "篮牙耳机, バッグアップ, wireles mouse",
  });
  let submitted = null; // A body is run on the cluster, so neither a keystroke nor a link sends it.

  const loadSoon = debounced(() => results.load());
  const oninput = () => (remember({ text: text.value, index: scopeOf(valuesOf(form)) }), loadSoon());
  function onsubmit(event) {
    event.preventDefault();
    submitted = text.value;
    results.load();
  }
  const form = el(
    "form.row",
    { role: "search", onsubmit, oninput },
    el("div.grow", field("Query, or a search's JSON body", text)),
    indexFields(indices, params().get("index") ?? ""),
    el("button.primary", "Explain"),
  );
  const results = region(async () => {
    const [typed, scope] = [text.value, scopeOf(valuesOf(form))];
    const chosen = scope ? scope.split(",") : indices;
    const waiting = (title, about) => card("", empty(title, about));
    if (!typed.trim())
      return waiting(
        "Type a query that finds nothing",
        "Candidates come from the snapshot. Nothing is counted in the figures.",
      );
    if (!chosen.length) return waiting("No index is served", "Health says why.");
    if (isBody(typed) && typed !== submitted)
      return waiting("Press Explain to run this search", "It runs on the cluster, with the sidecar's own account.");
    const request = isBody(typed) ? { body: typed } : { text: typed };
    return Promise.all(chosen.map((index) => explained({ ...request, index }, indices, () => results.load())));
  });
  setTimeout(() => text.focus());
  return [heading("Try a query", "See what would be suggested, and why each candidate won or lost."), form, results];
}

async function explained(request, indices, reload) {
  const found = await call("Explain", request).catch((error) => error);
  const [{ index }, { text, steps }] = [request, found];
  if (found instanceof Error) return card(index, notice("error", sentence(found.message)));
  const traced =
    steps &&
    table(
      ["Step.short", "What it did"],
      steps.map(({ name, detail }) => [STEPS[name] ?? name, detail]),
    );
  if (steps && !steps.some((step) => step.name === "shown")) return card(index, traced); // It holds no text to correct.
  const isPinned = found.entries.some((each) => each.kind === "pinned");
  const rows = found.verdicts.map((each) => row(each, found, index, !isPinned, reload));
  const listing = { kind: "whitelist", scope: index, term: text };
  const applied = (entry) =>
    el(
      "div.applied",
      badge("plain", KINDS[entry.kind].title),
      el("span", pair(entry.term, entry.to)),
      liftButton(entry, reload),
    );
  return card(
    "",
    el(
      "div.heading",
      el("div.outcome", { role: "status" }, headline(found)),
      el(
        "div.controls",
        el("span.hint", "Changes here are for ", el("strong", index)),
        !isPinned && pinButton(text, index, indices, reload),
        !found.entries.length &&
          entryButton("Whitelist the query", {}, "create", listing, `Whitelisted ${text} for ${index}.`, reload),
      ),
    ),
    found.mode === "shadow" && notice("warning", `Users will not see any of this: ${index} is in shadow mode.`),
    found.entries.map(applied),
    traced,
    rows.length > 0 && [
      table(["Candidate", "Score", "Verdict", "For and against", "Actions.actions"], rows),
      hint(
        "The score is the probability that a candidate was meant. Beside it is what weighed most, in log-odds against the query as typed.",
      ),
    ],
  );
}

function headline({ has_hits, verdicts, cause, evidence, steps }) {
  const shown = verdicts.filter((each) => each.shown);
  if (has_hits)
    return [el("h2", "It has hits, so it is left alone"), !steps && hint("One document holds all these words.")];
  if (shown.length)
    return el(
      "h2",
      "Did you mean ",
      shown.map((each, i) => [i > 0 && " or ", el("mark", words(each.text))]),
      "?",
    );
  return [el("h2", "No suggestion"), cause && hint(`${CAUSES[cause] ?? "Likely cause"}: ${evidence}.`)];
}

function row(verdict, { text, mode }, scope, mayPin, reload) {
  function add(kind, label, done) {
    const entry = { kind, scope, term: text, to: verdict.text };
    const attributes = { "aria-label": `${label} ${verdict.text}`, "data-key": `${scope} ${verdict.text}` };
    return entryButton(label, attributes, "create", entry, `${done} ${named(entry)} for ${place(scope)}.`, reload);
  }
  function actions() {
    if (verdict.entries.length)
      return el(
        "div.remedies",
        verdict.entries.map((entry) => liftButton(entry, reload)),
      );
    if (verdict.reason === "pinned") return null;
    return verdict.shown ? add("blocked", "Block", "Blocked") : mayPin && add("pinned", "Pin", "Pinned");
  }
  const won = mode === "shadow" ? badge("warn", "Won, but not shown") : badge("good", "Won");
  return [
    [words(verdict.text), hint(REASONS[verdict.reason] ?? verdict.reason.replaceAll("_", " "))],
    el("span.score", el("meter", { value: verdict.score, "aria-hidden": "true" }), verdict.score.toFixed(2)),
    [verdict.shown ? won : badge("plain", "Lost"), hint(verdict.why)],
    el("div.factors", verdict.factors.map(factor)),
    actions(),
  ];
}

const factor = ({ name, log_odds }) =>
  badge(log_odds > 0 ? "good" : "bad", `${name} ${log_odds > 0 ? "+" : "−"}${Math.abs(log_odds).toFixed(1)}`);
