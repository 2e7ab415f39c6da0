// The search box: what would be suggested, and why each candidate won or lost.

import { badge, call, card, change, el, empty, field, heading, region, table, words } from "./ui.js";

const CAUSES = {
  misspelling: "It looks like a misspelling",
  wording: "It looks like other wording, which needs a synonym",
  missing: "It looks like missing content",
};

export function explain(status, params) {
  const text = el("input", { type: "search", maxlength: 256, value: params.get("text"), placeholder: "篮牙耳机, バッグアップ, wireles mouse" });
  const index = el("input", { list: "indices", value: params.get("index") ?? status.indices[0], placeholder: "All" });
  const result = region(async () => {
    const request = { index: index.value.trim(), text: text.value };
    if (!request.text.trim())
      return empty("Type a query that finds nothing", "Candidates come from the snapshot. They are not checked against the cluster or counted in the figures.");
    return outcome(await call("Explain", request), request.index, result);
  });
  let timer;
  const run = (event) => {
    event.preventDefault();
    clearTimeout(timer);
    timer = setTimeout(result.load, event.type === "submit" ? 0 : 200);
  };
  setTimeout(() => text.focus());
  return [
    heading("Try a query", "See what would be suggested, and why each candidate won or lost."),
    el(
      "form.row",
      { role: "search", onsubmit: run, oninput: run },
      el("div.grow", field("Query", text)),
      field("Index", index),
      el("datalist", { id: "indices" }, status.indices.map((value) => el("option", { value }))),
      el("button.primary", "Explain"),
    ),
    card("", result),
  ];
}

function outcome({ text, has_hits, verdicts, cause, evidence }, index, result) {
  const shown = verdicts.filter((each) => each.shown);
  const scope = /[*,]/.test(index) ? "" : index;
  const add = (kind, to, label, done) => {
    const request = { action: "add", entries: [{ kind, scope, term: text, to }] };
    const onclick = async () => (await change("ChangeEntries", request, done)) && setTimeout(result.load, 600);
    return el("button", { onclick, "aria-label": `${label} ${to}`, "data-key": to }, label);
  };
  const headline = has_hits
    ? ["It has hits, so it is left alone", el("p.hint", "One document holds all these words.")]
    : shown.length
      ? [["Did you mean ", shown.map((each, i) => [i > 0 && " or ", el("mark", words(each.text))]), "?"]]
      : ["No suggestion", el("p.hint", `${CAUSES[cause] ?? "Likely cause"}: ${evidence}.`)];
  const rows = verdicts.map((each) => [
    [words(each.text), el("p.hint", each.reason.replaceAll("_", " "))],
    el("span.score", el("meter", { value: each.score, "aria-hidden": "true" }), each.score.toFixed(2)),
    [badge(each.shown ? "good" : "plain", each.shown ? "Won" : "Lost"), el("p.hint", each.why)],
    el("div.factors", each.factors.map(factor)),
    each.shown ? add("blocked", each.text, "Block", "The pair is blocked.") : add("pinned", each.text, "Pin", "The correction is pinned."),
  ]);
  return [
    el("div.outcome", { role: "status" }, el("h2", headline[0]), headline[1]),
    rows.length > 0 && table(["Candidate", "Score", "Verdict", "For and against", "Actions.actions"], rows),
    rows.length > 0 && el("p.hint", "The score is the probability that a candidate was meant. Beside it are the ranker's six weightiest measures, in log-odds against the query as typed; bias is that query's head start."),
  ];
}

const factor = ({ name, log_odds }) =>
  badge(log_odds > 0 ? "good" : "bad", `${name.replaceAll("_", " ")} ${log_odds > 0 ? "+" : "−"}${Math.abs(log_odds).toFixed(1)}`);
