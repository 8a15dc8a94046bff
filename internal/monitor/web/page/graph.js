// Draws the topology, with rates on its edges.

import { $, patch, svg } from "./dom.js";
import { compact, count, latency, rate } from "./format.js";
import { layout } from "./layout.js";

const MARGIN = 16;
const ARROW = 8;
const MIN_SCALE = 0.6; // smaller text cannot be read, so the graph scrolls instead
const GOOD_SCALE = 0.8;
const DETAIL_WIDTH = 620; // as in the style sheet
const FAMILY = getComputedStyle(document.body).fontFamily;
const NAME_FONT = `600 14px ${FAMILY}`;
const LABEL_FONT = `11px ${FAMILY}`;

const ruler = document.createElement("canvas").getContext("2d");
let plans = null;
let zoomed = false;

export const toggleZoom = () => (zoomed = !zoomed);

function measure(text, font) {
  ruler.font = font;
  return ruler.measureText(text).width;
}

function shorten(text, font, width) {
  if (measure(text, font) <= width) return text;
  const characters = [...text].slice(0, 60);
  while (measure(`${characters.join("")}…`, font) > width) characters.pop();
  return `${characters.join("")}…`;
}

// plan lays the graph out from left to right, or else from top to bottom.
function plan(view, sideways) {
  const small = view.components.length > 8;
  const size = (width, height) => (sideways ? { along: width, across: height } : { along: height, across: width });
  const place = ({ along, across }) => (sideways ? [along, across] : [across, along]);
  const longest = Math.max(...view.components.map((c) => measure(c.id, NAME_FONT) + (c.tasks.length > 1 ? 50 : 26)));
  const box = { width: Math.min(Math.max(longest, small ? 140 : 176), 220), height: small ? 50 : 70 };
  const index = new Map(view.components.map((c, i) => [c.id, i]));
  const edges = view.edges.map((edge) => {
    const text = small && edge.label === "shuffle" ? "" : shorten(edge.label, LABEL_FONT, small ? 120 : 160);
    const [width, height] = [Math.max(measure(text, LABEL_FONT) + 10, 54), text ? 32 : 20];
    return { from: index.get(edge.from), to: index.get(edge.to), size: size(width, height), text, width, height };
  });
  const drawn = layout(view.components.length, edges, size(box.width, box.height), small ? 20 : 36);
  const [width, height] = place(drawn).map((length) => length + 2 * MARGIN);
  return {
    small, box, width, height,
    centres: drawn.nodes.map(place),
    edges: drawn.edges.map((edge, i) => ({ ...edges[i], centre: place(edge.label), ...shape(edge.points, place) })),
  };
}

// shape returns the paths of an edge's line and of its arrowhead.
function shape(points, place) {
  const tip = points.at(-1);
  const base = { ...tip, along: tip.along - ARROW * Math.sign(tip.along - points.at(-2).along) };
  const line = [...points.slice(0, -1), base].map((to, i, all) => {
    if (i === 0) return `M${place(to)}`;
    const along = (all[i - 1].along + to.along) / 2;
    return `C${place({ ...all[i - 1], along })} ${place({ ...to, along })} ${place(to)}`;
  });
  const corners = [tip, { ...base, across: base.across - 5 }, { ...base, across: base.across + 5 }];
  return { line: line.join(""), arrow: `M${corners.map(place).join("L")}Z` };
}

export function drawGraph(view, selected) {
  const first = !plans;
  plans ??= [plan(view, true), plan(view, false)];
  const room = $("main").clientWidth;
  const [wide, tall] = plans;
  const p = room / wide.width < GOOD_SCALE && tall.width < wide.width ? tall : wide;
  // The details stand beside a high graph, if both fit, so that a click shows them in place.
  $("main").classList.toggle("beside", p.height > 450 && room - DETAIL_WIDTH > Math.max(p.width * GOOD_SCALE, 500));
  const fit = Math.min($("#graph").clientWidth / p.width, 1);
  const scale = zoomed ? 1 : Math.max(fit, MIN_SCALE);
  $("#zoom").hidden = fit > 0.9;
  patch($("#zoom"), [zoomed ? "Fit" : "Full size"]);

  const done = view.state === "done";
  const flow = (edge) => (done ? edge.tuples : edge.rate);
  const most = Math.max(...view.edges.map(flow), 1);
  const lines = view.edges.map((edge, i) => drawLine(p.edges[i], flow(edge) / most, [edge.from, edge.to].includes(selected)));
  const labels = view.edges.map((edge, i) => drawLabel(edge, p.edges[i], done ? compact(edge.tuples) : rate(edge.rate)));
  const nodes = view.components.map((c, i) => drawNode(c, p, p.centres[i], c.id === selected));
  const viewBox = `${-MARGIN} ${-MARGIN} ${p.width} ${p.height}`;
  patch($("#graph"), [svg("svg", { viewBox, width: Math.floor(p.width * scale), height: p.height * scale }, ...lines, ...labels, ...nodes)]);
  if (first) {
    const [x, y] = p.centres[view.components.findIndex((c) => c.id === selected)];
    $("#graph").scrollTo(x * scale - $("#graph").clientWidth / 2, y * scale - $("#graph").clientHeight / 2);
  }
}

function drawLine({ line, arrow }, share, selected) {
  return svg("g", { class: `edge ${share ? "" : "idle"} ${selected ? "selected" : ""}` },
    svg("path", { class: "line", d: line, "stroke-width": (1.25 + 2.25 * Math.sqrt(share)).toFixed(1) }),
    svg("path", { class: "arrow", d: arrow }));
}

function drawLabel(edge, { centre, width, height, text }, figure) {
  return svg("g", { class: "label", transform: `translate(${centre})` },
    svg("title", {}, `${edge.from} → ${edge.to}, ${edge.label}: ${count(edge.tuples, "tuple")}`),
    svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: 6 }),
    svg("text", { class: "figure", y: text ? -2 : 4 }, figure),
    text && svg("text", { class: "note", y: 11 }, text));
}

function drawNode(c, { box: { width, height }, small }, [x, y], selected) {
  const down = c.restarting;
  const tasks = c.tasks.length > 1 ? `×${c.tasks.length}` : "";
  const lines = [`${rate(c.spout ? c.out : c.in)} · ${latency(c.latency)}`];
  if (!small) lines.push(c.spout ? `spout · ${compact(c.pending)} pending` : `bolt · ${compact(c.queued)} queued`);
  const trouble = down ? "restarting" : c.restarts ? count(c.restarts, "restart") : c.failed ? `${compact(c.failed)} failed` : "";
  const classes = Object.entries({ node: true, spout: c.spout, bottleneck: c.bottleneck, down, selected });
  return svg("g", {
    class: classes.filter(([, on]) => on).map(([name]) => name).join(" "),
    transform: `translate(${x - width / 2},${y - height / 2})`,
    "data-id": c.id, role: "button", tabindex: 0, "aria-pressed": selected,
  },
  svg("title", {}, c.id),
  svg("rect", { class: "box", width, height, rx: c.spout ? 18 : 8 }),
  !c.spout && svg("rect", { class: "load", x: 12, y: height - 7, width: ((width - 24) * c.load).toFixed(1), height: 3, rx: 1.5 }),
  svg("text", { class: "name", x: 12, y: small ? 21 : 23 }, shorten(c.id, NAME_FONT, width - (tasks ? 48 : 24))),
  svg("text", { class: "note tasks", x: width - 10, y: small ? 21 : 23 }, tasks),
  ...lines.map((line, i) => svg("text", { class: "note", x: 12, y: (small ? 37 : 41) + 15 * i }, line)),
  c.bottleneck && drawTag("bottleneck", "slow", width, 0),
  trouble && drawTag(trouble, "bad", width, c.bottleneck ? height : 0));
}

function drawTag(text, kind, right, y) {
  const width = measure(text, `600 10px ${FAMILY}`) + 12;
  return svg("g", { class: `tag ${kind}`, transform: `translate(${right + 10 - width / 2},${y})` },
    svg("rect", { x: -width / 2, y: -8, width, height: 16, rx: 8 }),
    svg("text", { y: 3.5 }, text));
}
