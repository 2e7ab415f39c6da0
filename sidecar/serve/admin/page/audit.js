// The weekly sample: judge each correction, and stop a wrong one with one click.

import { badge, call, card, change, el, empty, heading, notice, pair, region, table, words } from "./ui.js";

export function audit(_, params) {
  const sample = region(async () => {
    const { audit: found } = await call("GetAudit", { week: params.get("week") ?? "" });
    const { week, items, judged, wrong } = found;
    if (!items.length) return card("", empty(`No corrections to judge in ${week}`, "The sample is drawn from what was suggested in the last seven days."));
    return [
      found.alert && notice("error", `${wrong} of ${items.length} are wrong, which is over 10%. ${found.recommendation}`),
      card(
        "",
        el(
          "div.progress",
          el("strong", week),
          el("progress", { max: items.length, value: judged, "aria-label": "Judged" }),
          el("span.hint", { role: "status" }, `${judged} of ${items.length} judged, ${wrong} wrong`),
        ),
        table(["Correction", "First result", "Verdict.actions"], items.map((item) => row(week, item, sample))),
      ),
    ];
  });
  return [heading("Weekly audit", "Is the correction, with its first result, what the user was after?"), sample];
}

function row(week, item, sample) {
  const button = (kind, label, verdict, remedy, done) => {
    const onclick = async () => (await change("Judge", { week, number: item.number, verdict, remedy }, done)) && sample.load();
    const pressed = !remedy && String(item.verdict === verdict);
    return el(`button.${kind}`, { onclick, "aria-pressed": pressed, "data-key": `${item.number} ${remedy || verdict}` }, label);
  };
  const verdicts = [button("good", "Right", "right"), button("bad", "Wrong", "wrong"), button("plain", "Unsure", "unsure")];
  const remedies = [
    button("", "Block the pair", "wrong", "block", "The pair is blocked."),
    item.term && button("", ["Whitelist ", words(item.term)], "wrong", "whitelist", `${item.term} is on the whitelist.`),
  ];
  return [
    [pair(item.typed, item.suggested), el("p.hint", item.index)],
    item.first_hit ? words(item.first_hit) : el("span.hint", "Not recorded"),
    [
      el("div.segments", { role: "group", "aria-label": `Verdict on ${item.typed}` }, verdicts),
      item.remedy
        ? el("div.remedies", badge("plain", item.remedy === "block" ? "Pair blocked" : "Term whitelisted"))
        : item.verdict === "wrong" && el("div.remedies", remedies),
    ],
  ];
}
