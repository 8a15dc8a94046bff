// Draws values over time. A series is {name, points}, and a point is [seconds, value].

import { html, svg } from "./dom.js";
import { duration } from "./format.js";

const SPANS = [10, 30, 60, 120, 300];

// timeAxis grows with the run, so that a young or a short one still fills its charts.
export function timeAxis(history, state) {
  const end = history.at(-1)?.seconds ?? 0;
  const span = SPANS.find((seconds) => seconds >= end) ?? SPANS.at(-1);
  return { end, span: state === "done" && end ? Math.min(end, span) : span };
}

// ceiling returns a round number at or above every value.
function ceiling(series) {
  const most = Math.max(0, ...series.flatMap(({ points }) => points.map(([, value]) => value)));
  const unit = 10 ** Math.floor(Math.log10(most));
  return most && unit * [1, 1.5, 2, 3, 4, 5, 6, 8, 10].find((step) => step * unit >= most * 0.9999);
}

function plot(series, top, { end, span }, className) {
  const x = (seconds) => Math.max(100 - (100 * (end - seconds)) / span, 0).toFixed(2);
  const y = (value) => (100 - (top ? (100 * value) / top : 0)).toFixed(1);
  const paths = series.filter(({ points }) => points.length).flatMap(({ points }, i) => {
    // A value stands for the second before it, so even one makes a line.
    const start = [points[0][0] - 1, points[0][1]];
    const line = [start, ...points].map(([seconds, value]) => `${x(seconds)},${y(value)}`).join("L");
    return [
      svg("path", { class: `area series${i}`, d: `M${x(start[0])},100L${line}V100Z` }),
      svg("path", { class: `trace series${i}`, d: `M${line}` }),
    ];
  });
  return svg("svg", { class: className, viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true },
    svg("path", { class: "grid", d: className === "plot" ? "M0,0H100M0,50H100M0,100H100" : "M0,100H100" }), ...paths);
}

// chart also shows each series' present value, which is its "now".
export function chart(title, series, format, axis) {
  const top = ceiling(series);
  const legend = series.map(({ name, now }, i) => html("span", { class: `series${i}` }, html("b", {}, format(now)), name && ` ${name}`));
  return html("figure", {},
    html("figcaption", {}, html("span", {}, title), ...legend),
    html("div", { class: "scale" }, top ? format(top) : " "),
    plot(series, top, axis, "plot"),
    html("div", { class: "scale" }, html("span", {}, `−${duration(axis.span).replace(" 0 s", "")}`), html("span", {}, "latest")));
}

export function sparkline(points, text, axis) {
  const series = [{ points }];
  return html("span", { class: "sparkline" }, plot(series, ceiling(series), axis, "spark"), html("span", {}, text));
}
