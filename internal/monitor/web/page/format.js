// Turns numbers into short text.

import { html } from "./dom.js";

export const none = "–";

const threeDigits = (n) => String(Number(n.toPrecision(3)));

function scaled(n, units, step = 1000) {
  let i = 0;
  for (; n >= 999.5 && i < units.length - 1; i++) n /= step;
  return threeDigits(n) + units[i];
}

export const compact = (n) => scaled(n < 10 ? Math.round(n * 10) / 10 : Math.round(n), ["", "k", "M", "G"]);
export const rate = (n) => `${compact(n)}/s`;
export const whole = (n) => n.toLocaleString("en-US");
export const count = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;
export const bytes = (n) => (n ? scaled(n, [" B", " KiB", " MiB", " GiB"], 1024) : none);
export const latency = (seconds) => (seconds ? scaled(seconds * 1e6, [" µs", " ms", " s"]) : none);
export const percent = (share) => (share === null ? none : `${Math.round(share * 100)}%`);

export function duration(seconds) {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  const s = Math.floor(seconds);
  const [m, h, d] = [60, 3600, 86400].map((unit) => Math.floor(s / unit));
  if (d) return `${d} d ${h % 24} h`;
  if (h) return `${h} h ${m % 60} min`;
  return m ? `${m} min ${s % 60} s` : `${s} s`;
}

// alarm shows a counter that is 0 in a healthy run.
export const alarm = (n) => html("span", { class: n ? "bad" : "quiet" }, whole(n));

export const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
