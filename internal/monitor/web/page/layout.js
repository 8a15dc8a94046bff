// Lays a directed graph out in layers, in the manner of Sugiyama. "Along" is the
// way that tuples flow, and "across" is at right angles to it.
//
// Components take the even layers. An edge has a stop in each layer that it
// crosses, and its label is the last of them, so nothing overlaps anything.

const SWEEPS = 24;
const CLEARANCE = 7; // on each side of a stop

// layout takes the number of nodes, edges as {from, to, size} with the size of the
// label, the size of a node and the gap between layers. A size is {along, across}.
// It returns the centres of the nodes and, for each edge, a list of points and
// the centre of its label.
export function layout(count, edges, size, gap) {
  const nodes = Array.from({ length: count }, () => ({ size, layer: 0, before: [], after: [] }));
  rank(nodes, edges);
  const chains = edges.map((edge) => chain(nodes[edge.from], nodes[edge.to], edge.size));
  const layers = [];
  const visit = (stop) => {
    if ((layers[stop.layer] ??= []).includes(stop)) return;
    layers[stop.layer].push(stop);
    stop.after.forEach(visit);
  };
  nodes.forEach(visit);
  untangle(layers);
  spread(layers);
  for (const { stops, loop } of chains) if (!loop) straighten(stops, layers);
  const all = layers.flat();
  const start = Math.min(...all.map((stop) => stop.across - stop.size.across / 2));
  for (const stop of all) stop.across -= start;
  const across = Math.max(...all.map((stop) => stop.across + stop.size.across / 2));
  let along = 0;
  for (const layer of layers.filter((stops) => stops)) {
    const depth = Math.max(...layer.map((stop) => stop.size.along));
    for (const stop of layer) Object.assign(stop, { along: along + depth / 2, depth });
    // Edges that go far across need more room to be told apart.
    const swerves = layer.flatMap((stop) => stop.after.map((next) => Math.abs(next.across - stop.across)));
    along += depth + Math.max(gap, ...swerves.map((swerve) => swerve / 7));
  }
  return { nodes, edges: chains.map(route), along: along - gap, across };
}

// rank puts each node two layers past its senders, ignoring edges that close a cycle.
function rank(nodes, edges) {
  const order = [];
  const seen = new Set();
  const visit = (i) => {
    if (seen.has(i)) return;
    seen.add(i);
    for (const edge of edges) if (edge.from === i) visit(edge.to);
    order.unshift(i);
  };
  const sources = [...nodes.keys()].filter((i) => !edges.some((edge) => edge.to === i));
  [...sources, ...nodes.keys()].forEach(visit);
  const receivers = (i) =>
    edges.filter((e) => e.from === i && order.indexOf(e.to) > order.indexOf(i)).map((e) => nodes[e.to]);
  for (const i of order) for (const to of receivers(i)) to.layer = Math.max(to.layer, nodes[i].layer + 2);
  // A spout stands next to its first receiver, not at the far end of a long edge.
  for (const i of sources) {
    if (receivers(i).length) nodes[i].layer = Math.min(...receivers(i).map((to) => to.layer)) - 2;
  }
}

// chain makes an edge's stops, in the order of the layers.
function chain(from, to, labelSize) {
  const backward = to.layer < from.layer;
  const [first, last] = backward ? [to, from] : [from, to];
  const stops = [first];
  const link = (stop) => {
    stops.at(-1).after.push(stop);
    stop.before.push(stops.at(-1));
    stops.push(stop);
  };
  const labelLayer = Math.max(last.layer - 1, first.layer + 1);
  for (let layer = first.layer + 1; layer <= labelLayer; layer++) {
    link({ layer, size: layer === labelLayer ? labelSize : { along: 0, across: 2 }, before: [], after: [] });
  }
  const label = stops.at(-1);
  if (from !== to) link(last);
  return { stops, label, backward, loop: from === to };
}

const mean = (stops, key) => stops.reduce((total, stop) => total + stop[key], 0) / stops.length;

// untangle sorts each layer by where its neighbours are, and keeps the best order found.
function untangle(layers) {
  const number = (layer) => layer.forEach((stop, i) => (stop.order = (i + 0.5) / layer.length));
  let best = null;
  layers.forEach(number);
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const crossed = crossings(layers);
    if (!best || crossed < best.crossed) best = { crossed, layers: layers.map((layer) => [...layer]) };
    if (crossed === 0) break;
    const side = sweep % 2 ? "after" : "before";
    const wish = (stop) => (stop[side].length ? mean(stop[side], "order") : stop.order);
    (sweep % 2 ? [...layers].reverse() : layers).forEach((layer) => layer && number(layer.sort((a, b) => wish(a) - wish(b))));
  }
  best?.layers.forEach((layer, i) => (layers[i] = layer));
}

function crossings(layers) {
  let total = 0;
  layers.forEach((layer) => {
    const links = layer.flatMap((stop) => stop.after.map((next) => [stop.order, next.order]));
    for (const [a, b] of links) for (const [c, d] of links) if (a < c && b > d) total++;
  });
  return total;
}

// spread moves each stop towards its neighbours.
function spread(layers) {
  layers.forEach((layer) => pack(layer, () => 0));
  for (let sweep = 0; sweep < 4 * SWEEPS; sweep++) {
    (sweep % 2 ? [...layers].reverse() : layers).forEach((layer) => layer && pack(layer, wishedPlace));
  }
}

// straighten lines a long edge's stops up in as few runs as their neighbours
// allow, starting from its last node.
function straighten(stops, layers) {
  let [run, low, high] = [[], -Infinity, Infinity];
  let aim = stops.at(-1).across;
  const settle = () => {
    aim = Math.min(Math.max(aim, low), high);
    for (const stop of run) stop.across = aim;
  };
  if (stops.length <= 3) return;
  for (const stop of stops.slice(1, -1).reverse()) {
    const layer = layers[stop.layer];
    const [from, to] = [-1, 1].map((side) => {
      const next = layer[layer.indexOf(stop) + side];
      return next ? next.across - side * ((next.size.across + stop.size.across) / 2 + 2 * CLEARANCE) : side * Infinity;
    });
    if (from > high || to < low) {
      settle();
      [run, low, high] = [[], from, to];
    }
    [low, high] = [Math.max(low, from), Math.min(high, to)];
    run.push(stop);
  }
  settle();
}

// An edge runs straight into a receiver that has no other, which keeps a fan tidy.
function wishedPlace(stop) {
  const { before, after } = stop;
  const only = [after, before].filter((side) => side.length === 1);
  const straight = stop.layer % 2 ? only.filter(([next]) => (after.includes(next) ? next.before : next.after).length === 1) : only;
  const neighbours = straight.length ? straight.flat() : [...before, ...after];
  return neighbours.length ? mean(neighbours, "across") : stop.across;
}

// pack gives a layer's stops the places nearest to their wishes that keep their
// order and their distance. Stops that would collide move as one block.
function pack(layer, wish) {
  const blocks = [];
  let offset = 0;
  for (const stop of layer) {
    const half = stop.size.across / 2 + CLEARANCE;
    stop.offset = offset + half;
    offset += 2 * half;
    stop.shift = wish(stop) - stop.offset;
    blocks.push([stop]);
    while (blocks.length > 1 && mean(blocks.at(-2), "shift") > mean(blocks.at(-1), "shift")) {
      blocks.at(-2).push(...blocks.pop());
    }
  }
  for (const block of blocks) for (const stop of block) stop.across = stop.offset + mean(block, "shift");
}

// route returns an edge's points from sender to receiver. It runs straight within a layer.
function route({ stops, label, backward, loop }) {
  const at = (stop, side, across = stop.across) => ({ along: stop.along + (side * stop.depth) / 2, across });
  const points = [at(stops[0], 1, port(stops[0], "after", stops[1]))];
  if (loop) {
    const [out, back] = [-8, 8].map((shift) => ({ ...points[0], across: points[0].across + shift }));
    return { label, points: [out, at(label, 0, label.across - 8), at(label, 0, label.across + 8), back] };
  }
  for (const stop of stops.slice(1, -1)) points.push(at(stop, -1), at(stop, 1));
  points.push(at(stops.at(-1), -1, port(stops.at(-1), "before", stops.at(-2))));
  return { label, points: backward ? points.reverse() : points };
}

// port spaces the edges out along one side of a node.
function port(node, side, neighbour) {
  const all = [...node[side]].sort((a, b) => a.across - b.across);
  const step = Math.min(16, (node.size.across - 16) / all.length);
  return node.across + (all.indexOf(neighbour) - (all.length - 1) / 2) * step;
}
