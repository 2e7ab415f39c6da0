// The weekly sample: judge each correction, and stop a wrong one with one click.

import { badge, call, card, change, el, empty, field, heading, notice, pair, region, select, table, words } from "./ui.js";

const KEPT_WEEKS = 13;
const DAY = 86_400_000;

/** An ISO week belongs to the year of its Thursday. */
function isoWeek(weeksAgo) {
  const now = new Date();
  const thursday = new Date(+now + (4 - (now.getUTCDay() || 7) - 7 * weeksAgo) * DAY);
  const year = thursday.getUTCFullYear();
  return `${year}-W${String(Math.floor((thursday - Date.UTC(year)) / DAY / 7) + 1).padStart(2, "0")}`;
}

export function audit(_, params) {
  const sample = region(async () => {
    const { audit: found } = await call("GetAudit", { week: params.get("week") ?? "" });
    const { week, items, judged, wrong } = found;
    if (!items.length) return card("", empty(`No corrections to judge in ${week}`, "A week's sample is drawn when it is first opened in that week, from the last seven days' suggestions."));
    return [
      found.alert && notice("error", `Over 10% are wrong: ${wrong} of ${items.length}. ${found.recommendation}`),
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
  const earlier = Array.from({ length: KEPT_WEEKS - 1 }, (_, i) => [isoWeek(i + 1), isoWeek(i + 1)]);
  const open = (week) => (location.hash = `section=audit&week=${week}`);
  const weeks = select({ "": "This week", ...Object.fromEntries(earlier) }, params.get("week"), open);
  return [heading("Weekly audit", "Is the correction, with its first result, what the user was after?", field("Week", weeks)), sample];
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
