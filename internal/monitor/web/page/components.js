// Shows the table of all components, and the details of the selected one.

import { chart, sparkline, timeAxis } from "./chart.js";
import { $, html, patch, table } from "./dom.js";
import { alarm, bytes, compact, count, latency, none, percent, rate, sum, whole } from "./format.js";

// A second in which no tuple was finished has no latency, rather than one of 0.
const past = (history, index, key) =>
  history.map((sample) => [sample.seconds, sample.points[index][key]]).filter(([, value]) => value || key !== "latency");

export const cores = (tasks) => (tasks.some((task) => task.cores !== null) ? sum(tasks, (task) => task.cores) : null);
export const memory = (tasks) => sum(tasks, (task) => task.memory);

export function showComponents(view, history, selected) {
  const axis = timeAxis(history, view.state);
  const spark = (c, key, format) => sparkline(past(history, view.components.indexOf(c), key), format(c[key]), axis);
  const name = (c) => html("span", { class: "component" },
    html("button", { type: "button", title: c.id }, c.id),
    html("span", { class: "quiet" }, `${c.spout ? "spout" : "bolt"}${c.tasks.length > 1 ? ` ×${c.tasks.length}` : ""}`),
    c.bottleneck && html("span", { class: "pill slow" }, "bottleneck"),
    c.restarting && html("span", { class: "pill bad" }, "restarting"));
  table($("#components"), [
    ["Component", name],
    ["Throughput", (c) => spark(c, c.spout ? "out" : "in", rate)],
    ["Latency", (c) => spark(c, "latency", latency)],
    ["Load", (c) => (c.spout ? none : percent(c.load))],
    ["Queued", (c) => (c.spout ? none : whole(c.queued))],
    ["Pending", (c) => whole(c.pending)],
    ["Emitted", (c) => whole(c.emitted)],
    ["Acked", (c) => whole(c.acked)],
    ["Failed", (c) => alarm(c.failed)],
    ["Restarts", (c) => alarm(c.restarts)],
    ["CPU", (c) => percent(cores(c.tasks))],
    ["Memory", (c) => bytes(memory(c.tasks))],
  ], view.components, (c) => ({ "data-id": c.id, class: c.id === selected ? "selected" : "" }));
}

export function showDetail(view, history, selected) {
  const index = view.components.findIndex((c) => c.id === selected);
  const c = view.components[index];
  $("#detail").hidden = false;
  patch($("#detail h2"), [c.id]);
  patch($("#detail p"), [`${c.spout ? "spout" : "bolt"} with ${count(c.tasks.length, "task")}`]);

  const axis = timeAxis(history, view.state);
  const series = (key, name) => ({ name, now: c[key], points: past(history, index, key) });
  patch($("#charts"), [
    chart("Throughput", c.spout ? [series("out")] : [series("in", "in"), series("out", "out")], rate, axis),
    chart(c.spout ? "Tree latency" : "Latency", [series("latency")], latency, axis),
    !c.spout && chart("Queued", [series("queued")], compact, axis),
    chart("Pending", [series("pending")], compact, axis),
  ]);

  const forBolt = (column) => (c.spout ? [] : [column]);
  const idle = view.state === "starting" ? "starting" : c.restarting ? "restarting" : "not running";
  const place = (task) => (!task.up ? idle : task.pid ? `pid ${task.pid}` : "in the host");
  table($("#tasks"), [
    ["Task", (task) => html("span", { class: "component" }, html("b", {}, `${task.id}`), html("span", { class: "quiet" }, place(task)))],
    ...forBolt(["Received", (task) => compact(task.received)]),
    ["Emitted", (task) => compact(task.emitted)],
    ...forBolt(["Queued", (task) => whole(task.queued)]),
    ["Pending", (task) => whole(task.pending)],
    ["Failed", (task) => alarm(task.failed)],
    ["Restarts", (task) => alarm(task.restarts)],
    ["CPU", (task) => percent(task.cores)],
    ["Memory", (task) => bytes(task.memory)],
  ], c.tasks);

  const reported = c.tasks.flatMap((task) => Object.entries(task.metrics).map(([name, [last, total]]) => ({ task, name, last, total })));
  table($("#reported"), [
    ["Its own metrics", (metric) => metric.name],
    ["Task", (metric) => `${metric.task.id}`],
    ["Last", (metric) => metric.last],
    ["Sum", (metric) => metric.total],
  ], reported);
}
