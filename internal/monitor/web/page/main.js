// Asks the host for its view once a second, and shows it.

import { cores, memory, showComponents, showDetail } from "./components.js";
import { $, html, patch } from "./dom.js";
import { showErrors } from "./errors.js";
import { alarm, bytes, count, duration, latency, percent, rate, sum, whole } from "./format.js";
import { drawGraph, toggleZoom } from "./graph.js";

const PERIOD = 1000;
const KEPT_SAMPLES = 300;

let view = null;
let history = [];
let selected = null;

async function poll() {
  try {
    // Nobody sees a hidden tab, and the host keeps its history meanwhile.
    if (!document.hidden || !view) await refresh();
  } finally {
    setTimeout(poll, PERIOD);
  }
}

async function refresh() {
  let next;
  try {
    const response = await fetch(`view.json?since=${history.at(-1)?.seconds ?? 0}`, { signal: AbortSignal.timeout(10 * PERIOD) });
    next = await response.json();
  } catch {
    return showState(view?.state === "done" ? "done" : "offline");
  }
  if (view && view.run !== next.run) return location.reload();
  view = next;
  history = [...history, ...view.history].slice(-KEPT_SAMPLES);
  show();
}

function showState(state) {
  document.body.dataset.state = state;
  patch($("#state"), [state === "offline" ? "no answer from the host" : state]);
}

function show() {
  showState(view.state);
  document.title = `${view.name} · stormhost`;
  patch($("#name"), [view.name]);
  patch($("#elapsed"), [duration(view.seconds)]);
  if (view.components.length === 0) return;
  const bottleneck = view.components.find((c) => c.bottleneck);
  selected ??= (bottleneck ?? view.components.find((c) => !c.spout) ?? view.components[0]).id;
  showProgress(view.progress);
  showFigures();
  showVerdict(bottleneck);
  drawGraph(view, selected);
  showDetail(view, history, selected);
  showErrors(view.errors);
  showComponents(view, history, selected);
}

function showProgress(progress) {
  $("#progress").hidden = !progress;
  if (!progress) return;
  const left = view.state === "running" && progress.left ? ` · ${duration(Math.ceil(progress.left))} left` : "";
  $("#progress progress").value = progress.share;
  patch($("#progress span"), [`${Math.floor(100 * progress.share)}%${left}`]);
}

function showFigures() {
  const all = view.components;
  const spouts = all.filter((c) => c.spout);
  const tasks = all.flatMap((c) => c.tasks);
  const deadLetters = sum(all, (c) => c.deadLetters);
  const figure = (name, value, note) => html("div", {}, html("dt", {}, name), html("dd", {}, value), html("dd", { class: "quiet" }, note));
  patch($("#figures"), [
    figure("Input", rate(sum(spouts, (c) => c.out)), count(sum(spouts, (c) => c.emitted), "tuple")),
    figure("Latency", latency(Math.max(...spouts.map((c) => c.latency))), "from emit to last ack"),
    figure("Pending", whole(sum(spouts, (c) => c.pending)), `${whole(sum(all, (c) => c.queued))} queued at bolts`),
    figure("Failed", alarm(sum(all, (c) => (c.spout ? 0 : c.failed))), count(deadLetters, "dead letter")),
    figure("Restarts", alarm(sum(all, (c) => c.restarts)), `${tasks.filter((task) => task.up).length} of ${count(tasks.length, "task")} up`),
    figure("Children’s CPU", percent(cores(tasks)), memory(tasks) ? `${bytes(memory(tasks))} of memory` : "no child is running"),
  ]);
}

function showVerdict(bottleneck) {
  const done = view.state === "done";
  const parts = [done ? "Edges show the tuples of the whole run. " : ""];
  if (bottleneck) {
    parts.push(html("b", { class: "slow" }, bottleneck.id), ` ${done ? "was" : "is"} the bottleneck, at work ${percent(bottleneck.load)} of the time.`);
  } else if (view.state === "running") {
    parts.push("No bolt is holding the run back.");
  }
  patch($("#verdict"), parts);
  patch($("#basis"), [done ? "rates are means over the whole run" : ""]);
}

function select(event) {
  const target = event.target.closest("[data-id]");
  if (!target) return;
  event.preventDefault();
  selected = target.dataset.id;
  show();
  $("#charts").scrollIntoView({ block: "nearest" });
}

document.addEventListener("click", select);
$("#graph").addEventListener("keydown", (event) => ["Enter", " "].includes(event.key) && select(event));
$("#zoom").addEventListener("click", () => {
  toggleZoom();
  show();
});
addEventListener("resize", () => view && show());
poll();
