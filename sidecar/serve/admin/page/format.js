// Numbers and times as text. Days and times are in UTC, as the figures and the commands have them.

const UNITS = { day: 86_400, hour: 3600, minute: 60, second: 1 };

export const number = (value) => value.toLocaleString("en");
export const counted = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const percent = (rate, digits = 1) => (rate == null ? "–" : `${(100 * rate).toFixed(digits)}%`);
export const now = () => Date.now() / 1000;
export const moment = (seconds) => new Date(1000 * seconds).toISOString().slice(0, 16).replace("T", " ");
export const date = (seconds) => moment(seconds).slice(0, 10);

/** An entry lasts through its last day, so it expires at the midnight after it. */
export const lastDay = (expires) => date(expires - 1);
export const endOf = (day) => Date.parse(day) / 1000 + UNITS.day;

export function duration(seconds) {
  const [unit, size] = Object.entries(UNITS).find(([, size]) => seconds >= 2 * size || size === 1);
  return counted(Math.max(Math.round(seconds / size), 0), unit);
}

/** For use inside a sentence. */
export const clause = (text) => String(text).replace(/[\s.]+$/, "");
export const sentence = (text) => `${text[0].toUpperCase()}${clause(text).slice(1)}.`;
