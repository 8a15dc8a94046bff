// Lists the last errors. An entry is made once, so one that is being read stays as it is.

import { $, html, patch } from "./dom.js";

let entries = new Map();

function entry(error, open) {
  const lines = error.text.trim().split("\n");
  // Python puts the cause last; everyone else puts it first.
  const cause = lines[0].startsWith("Traceback") ? lines.at(-1) : lines[0];
  return html("details", open ? { open: "" } : {},
    html("summary", {},
      html("time", { class: "quiet", datetime: error.time, title: error.time }, when(new Date(error.time))),
      html("b", {}, error.component),
      html("span", { class: "cause" }, cause)),
    html("pre", {}, error.text));
}

const when = (time) => (Date.now() - time < 12 * 3600e3 ? time.toLocaleTimeString() : time.toLocaleString());

export function showErrors(errors) {
  const list = $("#errors > div:last-child");
  const reading = list.querySelector("[open]") !== null;
  const next = new Map(errors.map((error, i) => {
    const key = `${error.time} ${error.task} ${error.text}`;
    return [key, entries.get(key) ?? entry(error, i === 0 && !reading)];
  }));
  for (const [key, element] of entries) if (!next.has(key)) element.remove();
  [...next.values()].forEach((element, i) => list.children[i] === element || list.insertBefore(element, list.children[i]));
  entries = next;
  patch($("#errors p"), [errors.length ? "newest first" : "none"]);
}
