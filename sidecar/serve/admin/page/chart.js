// Daily or weekly figures as lines or bars, drawn again at whatever width they are given.

import { el, fill } from "./ui.js";

const HEIGHT = 170;
const MARGIN = { top: 10, right: 8, bottom: 24, left: 42 };

/**
 * `series` maps a field of `days` to its name. Counts are bars, rates are lines with gaps where unknown.
 * With `interval`, each point has a whisker from its `low` to its `high`.
 */
export function chart(days, series, { counts = false, interval = false } = {}) {
  const keys = Object.keys(series);
  const label = (value) => (counts ? value.toLocaleString("en") : `${+(100 * value).toFixed(1)}%`);
  const highest = interval ? 1 : Math.max(...days.flatMap((day) => keys.map((key) => day[key] ?? 0)));
  const step = roundStep(Math.max(highest / 4, counts ? 1 : 0.001));
  const steps = Math.max(Math.ceil(highest / step - 1e-9), 1);
  const values = interval
    ? days.map((day) => `${day.date} ${label(day[keys[0]])}`).join(", ")
    : "by day, as in the table of daily figures";
  const summary = `${Object.values(series).join(" and ")}: ${values}.`;
  const svg = el("svg", { role: "img", "aria-label": summary, height: HEIGHT });

  function draw(width) {
    const slot = (width - MARGIN.left - MARGIN.right) / days.length;
    const x = (i) => MARGIN.left + slot * (i + 0.5);
    const y = (value) => MARGIN.top + (HEIGHT - MARGIN.top - MARGIN.bottom) * (1 - value / (step * steps));
    const grid = Array.from({ length: steps + 1 }, (_, i) => i * step).map((value) => [
      el("line.grid", { x1: MARGIN.left, x2: width - MARGIN.right, y1: y(value), y2: y(value) }),
      el("text", { x: MARGIN.left - 6, y: y(value) + 4, "text-anchor": "end" }, label(value)),
    ]);
    const every = Math.ceil(64 / slot);
    const dates = days.map(
      (day, i) =>
        (days.length - 1 - i) % every === 0 &&
        el("text", { x: Math.min(x(i), width - 18), y: HEIGHT - 6, "text-anchor": "middle" }, day.date.slice(5)),
    );
    const marks = keys.map((key, n) => {
      const known = (i) => days[i]?.[key] != null;
      const points = days.map((day, i) => {
        if (!known(i)) return null;
        const tip = el("title", `${day.date}, ${series[key]}: ${label(day[key])}`);
        const bar = { x: x(i) - slot * 0.35, width: slot * 0.7, y: y(day[key]), height: y(0) - y(day[key]) };
        const radius = slot > 16 || !(known(i - 1) || known(i + 1)) ? 3 : 1.5;
        return counts
          ? el("rect.bar", bar, tip)
          : el(`circle.series-${n}`, { cx: x(i), cy: y(day[key]), r: radius }, tip);
      });
      const d = days.map((day, i) => (known(i) ? `${known(i - 1) ? "L" : "M"}${x(i)} ${y(day[key])}` : "")).join("");
      return [!counts && el(`path.series-${n}`, { d }), points];
    });
    const whiskers =
      interval && days.map((day, i) => el("line.whisker", { x1: x(i), x2: x(i), y1: y(day.low), y2: y(day.high) }));
    fill(svg, grid, dates, whiskers, marks);
  }

  const legend = keys.map((key, n) => el(counts ? "li.bar" : `li.series-${n}`, series[key]));
  const figure = el("figure.chart", el("ul.legend", legend), svg);
  new ResizeObserver(([{ contentRect }]) => contentRect.width && draw(contentRect.width)).observe(figure);
  return figure;
}

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((each) => each * power >= least);
}
