// A table that the sidecar searches and pages, so that its length costs the page nothing.

import { number } from "./format.js";
import { params, remember } from "./memory.js";
import { card, debounced, el, empty, field, region } from "./ui.js";

const PAGE = 25;

export const searchBox = (label = "Search") =>
  el("div.grow", field(label, el("input", { type: "search", name: "search", maxlength: 256 })));

/**
 * `controls` hold named inputs, whose values are kept in the address and passed to `load` with the offset and limit.
 * `load` gives [rows, total], `draw` makes a table of the rows, and `nothing` stands in for one that is empty.
 */
export function paged({ controls, load, draw, nothing }) {
  const filters = el("form.row.filter", { onsubmit: (event) => event.preventDefault() }, controls);
  const inputs = [...filters.elements].filter((each) => each.name);
  for (const each of inputs) each.value = params().get(each.name) ?? each.value;
  const chosen = () => Object.fromEntries(inputs.map((each) => [each.name, each.value.trim()]));

  let offset = PAGE * Math.max((parseInt(params().get("page")) || 1) - 1, 0);
  function turn(to) {
    offset = to;
    if (filters.isConnected) remember({ ...chosen(), page: offset && offset / PAGE + 1 });
  }
  const loadSoon = debounced(() => page.load());
  filters.addEventListener("input", () => (turn(0), loadSoon()));

  const page = region(async function drawn() {
    const [start, filter] = [offset, chosen()];
    const [rows, total] = await load(filter, { offset, limit: PAGE });
    const last = Math.floor(Math.max(total - 1, 0) / PAGE) * PAGE;
    if (!total) return filter.search ? empty("No match", "Try less text, or fewer filters.") : nothing(filter);
    if (start > last) return (turn(last), drawn()); // The last page's last row has gone.
    const step = (label, to) => {
      const onclick = () => (turn(to), page.load());
      return el("button", { disabled: to === start || to < 0 || to > last, "data-key": label, onclick }, label);
    };
    return [
      draw(rows, total),
      el(
        "div.pager",
        el("span.hint", { role: "status" }, `${number(start + 1)}–${number(start + rows.length)} of ${number(total)}`),
        last > 0 && [step("First", 0), step("Previous", start - PAGE), step("Next", start + PAGE), step("Last", last)],
      ),
    ];
  });
  return { node: card("", filters, page), filters, chosen, reload: page.load };
}
