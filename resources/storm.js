// Write Apache Storm spouts and bolts in JavaScript, on Node.js 26 or later.
//
// A drop-in for Apache's storm.js that runs on stormhost and, copied beside a
// script, on Apache Storm. It adds batching, a `cleanup` hook and `finish()`,
// and sends console.log to the log.
'use strict';

const fs = require('fs');

const END = '\nend\n';
const FLUSH_MS = 2; // how long a frame waits for company
const NEXT_MS = 10; // how long one `next` command goes on calling nextTuple
const BUFFER_BYTES = 1 << 16;
const FRAMES_BEFORE_TIMER = 2000; // a short run is over before a thread would pay
const MAX_CALLBACKS = 1 << 16;

let component = null;
let extended = false;
let closing = false;

// Writing. Frames collect in memory shared with a timer thread, because a timer
// of the event loop cannot fire while a hook blocks or loops. Until that thread
// runs, each frame is written at once. Writes block, which holds a fast spout back.

// Runs in both threads, so it may use nothing from around it.
function openPipe(fs, shared, fd) {
  const [FILLED, SENT, LOCK, ARMED, TIMER_RUNS, NEVER, BROKEN] = [0, 1, 2, 3, 4, 5, 6];
  const state = new Int32Array(shared, 0, 8);
  const bytes = Buffer.from(shared, 32);
  const sleep = (ms) => Atomics.wait(state, NEVER, 0, ms);

  function writeAll(target, data, start, end) {
    while (start < end) {
      try {
        start += fs.writeSync(target, data, start, end - start);
      } catch (error) {
        if (error.code === 'EPIPE') return false;
        if (error.code !== 'EAGAIN') throw error;
        sleep(1);
      }
    }
    return true;
  }

  // Only the main thread may rewind, or add a frame too large for the buffer.
  function drain(rewind, large) {
    while (Atomics.compareExchange(state, LOCK, 0, 1) !== 0) Atomics.wait(state, LOCK, 1);
    try {
      const filled = Atomics.load(state, FILLED);
      if (!writeAll(fd, bytes, state[SENT], filled)) state[BROKEN] = 1;
      if (large && !writeAll(fd, large, 0, large.length)) state[BROKEN] = 1;
      state[SENT] = rewind ? 0 : filled;
      if (rewind) Atomics.store(state, FILLED, 0);
    } finally {
      Atomics.store(state, LOCK, 0);
      Atomics.notify(state, LOCK);
    }
    return state[BROKEN] === 0;
  }

  // Hands the first `filled` bytes to the timer. False if there is none yet.
  function publish(filled) {
    Atomics.store(state, FILLED, filled);
    if (Atomics.load(state, ARMED) === 1) return true;
    if (Atomics.load(state, TIMER_RUNS) === 0) return false;
    Atomics.store(state, ARMED, 1);
    Atomics.notify(state, ARMED);
    return true;
  }

  function runTimer(ms) {
    Atomics.store(state, TIMER_RUNS, 1);
    for (;;) {
      Atomics.wait(state, ARMED, 0);
      sleep(ms);
      Atomics.store(state, ARMED, 0);
      drain(false);
    }
  }

  return { bytes, sleep, writeAll, drain, publish, runTimer };
}

const shared = new SharedArrayBuffer(32 + BUFFER_BYTES);
const bytes = Buffer.from(shared, 32);
let pipe = null;
let pipeFd = 1;
let filled = 0;
let early = []; // frames from before the pid, of which Storm would die; then null
let unbatched = 0;
let exiting = false;

const NOT_ASCII = /[\u0080-\uffff]/g;
const escapeUnit = (unit) => '\\u' + unit.charCodeAt(0).toString(16).padStart(4, '0');
const toAscii = (json) => json.replace(NOT_ASCII, escapeUnit);

// Frames are built in place, byte by byte: for short ones that is several times
// faster than joining strings. Each `write` function takes the position to write at
// and returns the next, or TOO_FAR if its value is large or not plain; so does a
// write that follows such a one. The caller then falls back on sendText.
const TOO_FAR = BUFFER_BYTES;
const SHORT = 100;

function writeBytes(at, constant) {
  if (at + constant.length >= TOO_FAR) return TOO_FAR;
  if (constant.length > 16) bytes.set(constant, at);
  else for (let i = 0; i < constant.length; i++) bytes[at + i] = constant[i];
  return at + constant.length;
}

function writeString(at, text) {
  if (text.length > SHORT || at + text.length + 2 >= TOO_FAR) return TOO_FAR;
  bytes[at++] = 0x22;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    if (unit < 0x20 || unit > 0x7e || unit === 0x22 || unit === 0x5c) return TOO_FAR;
    bytes[at++] = unit;
  }
  bytes[at] = 0x22;
  return at + 1;
}

function writeScalar(at, value) {
  if (typeof value === 'string') return writeString(at, value);
  if (!Number.isFinite(value) || at + 32 >= TOO_FAR) return TOO_FAR;
  const digits = `${value}`;
  for (let i = 0; i < digits.length; i++) bytes[at++] = digits.charCodeAt(i);
  return at;
}

function writeList(at, values) {
  if (!Array.isArray(values) || values.length === 0 || values.toJSON) return TOO_FAR;
  for (let i = 0; i < values.length && at < TOO_FAR; i++) {
    bytes[at] = i === 0 ? 0x5b : 0x2c;
    at = writeScalar(at + 1, values[i]);
  }
  if (at >= TOO_FAR) return TOO_FAR;
  bytes[at] = 0x5d;
  return at + 1;
}

// Sends the frame that was built from `filled` up to end, if it was.
function commit(end) {
  if (end >= TOO_FAR || early !== null) return false;
  filled = end;
  if (!pipe.publish(filled) || exiting) {
    flush();
    if (++unbatched === FRAMES_BEFORE_TIMER) startTimer();
  } else if (!turnComing) {
    scheduleTurn();
  }
  return true;
}

function sendText(json) {
  if (early !== null) {
    early.push(json);
    return;
  }
  const frame = toAscii(json) + END;
  if (frame.length >= TOO_FAR) {
    flush(Buffer.from(frame, 'latin1'));
    return;
  }
  if (filled + frame.length + 32 >= TOO_FAR) flush();
  commit(filled + bytes.write(frame, filled, 'latin1'));
}

function send(msg) {
  sendText(JSON.stringify(msg));
}

function flush(large) {
  if (filled === 0 && !large) return;
  filled = 0;
  if (!pipe.drain(true, large) && !closing) process.exit(0); // the host has gone
}

function releaseEarlyFrames(first) {
  const frames = early || [];
  early = null;
  if (first) send(first);
  for (const frame of frames) sendText(frame);
  flush();
}

function startTimer() {
  const source = `(${openPipe})(require('fs'), require('worker_threads').workerData, ${pipeFd})
    .runTimer(${FLUSH_MS})`;
  const options = { eval: true, workerData: shared, env: {}, execArgv: [] };
  try {
    new (require('worker_threads').Worker)(source, options).on('error', () => {}).unref();
  } catch (error) {
    // Without a thread, frames go on being written one by one.
  }
}

// Moves the frames to a private descriptor, and sends standard output to stderr.
function claimStdout() {
  if (pipe) return;
  pipeFd = moveDescriptor();
  pipe = openPipe(fs, shared, pipeFd);
  process.env.STORM_ADAPTER_PID = String(process.pid);
  process.stdout.write = print;
  process.on('exit', onExit);
}

// Node has no dup2, but open returns the lowest free descriptor.
function moveDescriptor() {
  try {
    if (!fs.fstatSync(1).isFIFO()) return 1;
    fs.closeSync(fs.openSync('/dev/fd/2', 'a'));
    const moved = fs.openSync('/dev/fd/1', 'a');
    fs.closeSync(1);
    fs.openSync('/dev/fd/2', 'a');
    return moved;
  } catch (error) {
    return 1; // a socket, or another user's pipe, cannot be opened again
  }
}

let outputDecoder = null; // set while prints are results

function print(chunk, encoding, callback) {
  const data = Buffer.from(chunk, typeof encoding === 'string' ? encoding : 'utf8');
  if (outputDecoder) {
    for (let start = 0; start < data.length; start += BUFFER_BYTES) {
      const msg = outputDecoder.write(data.subarray(start, start + BUFFER_BYTES));
      send({ command: 'output', msg });
    }
  } else {
    pipe.writeAll(2, data, 0, data.length);
  }
  const done = typeof encoding === 'function' ? encoding : callback;
  if (done) process.nextTick(done);
  return true;
}

// Tells a component from a test, a terminal or a component's own subprocess.
function startedByHost() {
  try {
    return !process.env.STORM_ADAPTER_PID && [0, 1].every((fd) => fs.fstatSync(fd).isFIFO());
  } catch (error) {
    return false;
  }
}

// Reading

class Queue {
  constructor() {
    this.items = [];
    this.head = 0;
  }

  get length() {
    return this.items.length - this.head;
  }

  push(item) {
    this.items.push(item);
  }

  peek() {
    return this.items[this.head];
  }

  shift() {
    const item = this.items[this.head];
    this.items[this.head++] = undefined;
    if (this.head >= 1024 && this.head * 2 >= this.items.length) {
      this.items = this.items.slice(this.head);
      this.head = 0;
    }
    return item;
  }
}

const inbox = new Queue();
const replies = new Queue();
let partial = []; // the chunks of an unfinished frame
let lastBytes = Buffer.alloc(0);
let inputEnded = false;

// Queues the frames that chunk completes.
function receive(chunk) {
  const window = Buffer.concat([lastBytes, chunk]); // END may straddle two chunks
  const found = window.lastIndexOf(END);
  partial.push(chunk);
  if (found < 0) {
    lastBytes = window.subarray(-4);
    return;
  }
  const rest = window.subarray(found + END.length);
  const data = partial.length === 1 ? chunk : Buffer.concat(partial);
  const text = data.toString('utf8', 0, data.length - rest.length - END.length);
  partial = rest.length ? [rest] : [];
  lastBytes = rest.subarray(-4);
  for (const frame of parseTuples(text) || JSON.parse(`[${text.split(END).join(',')}]`)) {
    (Array.isArray(frame) ? replies : inbox).push(frame);
  }
}

const SENDER = /","comp":"([^"\\]*)","stream":"([^"\\]*)","task":(-?\d+),"tuple":/y;

// Parses a run of tuple frames in stormhost's layout, or returns null. Only the
// values go through JSON.parse, which would intern every id at twice the cost.
function parseTuples(text) {
  const frames = [];
  const values = [];
  let sender = null;
  for (let at = 0; at < text.length; ) {
    if (text.slice(at, at + 7) !== '{"id":"') return null;
    let next = at + 7;
    while (text.charCodeAt(next) >= 0x30 && text.charCodeAt(next) <= 0x39) next++;
    if (sender === null || text.slice(next, next + sender[0].length) !== sender[0]) {
      SENDER.lastIndex = next;
      if ((sender = SENDER.exec(text)) === null) return null;
    }
    frames.push({ id: text.slice(at + 7, next), comp: sender[1], stream: sender[2], task: +sender[3], tuple: null });
    const found = text.indexOf(END, next);
    const end = found < 0 ? text.length : found;
    values.push(text.slice(next + sender[0].length, end - 1));
    at = end + END.length;
  }
  try {
    JSON.parse(`[${values.join(',')}]`).forEach((tuple, i) => (frames[i].tuple = tuple));
  } catch (error) {
    return null; // another key follows "tuple"
  }
  return frames;
}

let turnComing = false;
let inHandshake = true;

// Does all that the input allows, and flushes.
function turn() {
  turnComing = true;
  try {
    if (inHandshake && inbox.length) handshake(inbox.shift());
    runCallbacks(callbacks.length);
    if (early === null && !closing) (component instanceof Spout ? serveSpout : serveBolt)();
  } finally {
    turnComing = false;
    flush();
    if (callbackIsDue()) scheduleTurn();
  }
  if (inputEnded) close(1000);
  if (whenSettled && (callbacks.length === 0 || inputEnded)) whenSettled();
}

function scheduleTurn() {
  turnComing = true;
  setImmediate(turn);
}

function handshake(setup) {
  inHandshake = false;
  extended = 'stormhost' in setup;
  component.initialize(setup.conf, setup.context, () => {
    if (early === null) return;
    const hasCleanup = cleanupHook() !== null;
    if (hasCleanup && process.listenerCount('SIGTERM') === 0) process.on('SIGTERM', onSigterm);
    fs.closeSync(fs.openSync(`${setup.pidDir}/${process.pid}`, 'w'));
    const stormhost = extended ? { cleanup: hasCleanup } : undefined;
    releaseEarlyFrames({ pid: process.pid, stormhost });
    if (!turnComing) scheduleTurn();
  });
}

// Callbacks of emit. They run in emit order, never before emit has returned. The
// host is asked for task ids only if the callback's source could reach them.

const callbacks = new Queue();
const callbackNeedsIds = new Queue();
const [EMPTY, IGNORES_IDS, USES_IDS] = [0, 1, 2];
const SIGNATURE = /^(?:async\s+)?(?:(?:function\b\s*[\w$]*\s*)?\(\s*([\w$]*)\s*\)|([\w$]+)(?=\s*=>))/;
const kinds = new Map();
const sourceOf = Function.prototype.toString;
let last = { callback: undefined, source: '', kind: EMPTY };

function callbackKind(callback) {
  if (callback === last.callback) return last.kind;
  if (!callback) return EMPTY;
  const source = sourceOf.call(callback);
  if (source === last.source) return last.kind;
  if (kinds.size > 4096) kinds.clear();
  if (!kinds.has(source)) kinds.set(source, classify(source));
  last = { callback, source, kind: kinds.get(source) };
  return last.kind;
}

function classify(source) {
  const signature = SIGNATURE.exec(source);
  if (!signature) return USES_IDS;
  const body = source.slice(signature[0].length);
  if (/^\s*(=>)?\s*\{\s*\}$/.test(body)) return EMPTY;
  if (/\barguments\b|\beval\b|\\u|\[native code\]/.test(body)) return USES_IDS;
  return body.match(/[\w$]+|$/g).includes(signature[1] || signature[2] || null) ? USES_IDS : IGNORES_IDS;
}

function callbackIsDue() {
  return callbacks.length > 0 && (replies.length > 0 || !callbackNeedsIds.peek());
}

// The limit keeps a callback that emits again from starving the event loop.
function runCallbacks(limit) {
  for (; limit > 0 && callbackIsDue(); limit--) {
    const callback = callbacks.shift();
    callback(callbackNeedsIds.shift() ? replies.shift() : undefined);
  }
}

let relieving = false;

// A hook that emits for ever never lets the event loop run its callbacks, so the
// older half runs here. A script that counts them never sees the count reach zero.
function relieveCallbacks() {
  relieving = true;
  try {
    flush();
    while (callbacks.length > MAX_CALLBACKS / 2) {
      if (!callbackIsDue()) readNow();
      runCallbacks(1);
    }
  } finally {
    relieving = false;
  }
}

function readNow() {
  const chunk = Buffer.allocUnsafe(BUFFER_BYTES);
  try {
    const size = fs.readSync(0, chunk, 0, chunk.length, null);
    if (size === 0) process.exit(0);
    receive(chunk.subarray(0, size));
  } catch (error) {
    if (error.code !== 'EAGAIN') throw error;
    pipe.sleep(1);
  }
}

// What spouts and bolts share

const literal = (text) => new Uint8Array(Buffer.from(text));
const QUIET_EMIT = literal('{"command":"emit","need_task_ids":false');
const PLAIN_EMIT = literal('{"command":"emit"');
const STREAM = literal(',"stream":');
const ID = literal(',"id":');
const ANCHORS = literal(',"anchors":[');
const END_OF_LIST = literal(']');
const TUPLE = literal(',"tuple":');
const ACK = literal('{"command":"ack","id":');
const END_OF_FRAME = literal('}' + END);
let emitted = 0;

function sendEmit(source, details, needsIds) {
  const { tuple, stream, task } = details;
  if (tuple === undefined) throw new TypeError('emit needs {tuple: [...]}');
  const fromSpout = source instanceof Spout;
  const link = fromSpout ? details.id : details.anchorTupleId;
  let at = task ? TOO_FAR : writeBytes(filled, needsIds ? PLAIN_EMIT : QUIET_EMIT);
  if (stream !== undefined) at = writeScalar(writeBytes(at, STREAM), stream);
  if (fromSpout) {
    if (link !== undefined) at = writeScalar(writeBytes(at, ID), link);
  } else {
    at = writeBytes(at, ANCHORS);
    at = writeBytes(link ? writeScalar(at, link) : at, END_OF_LIST);
  }
  if (!commit(writeBytes(writeList(writeBytes(at, TUPLE), tuple), END_OF_FRAME))) {
    send({
      command: 'emit',
      need_task_ids: needsIds ? undefined : false,
      stream,
      task: task || undefined,
      anchors: fromSpout ? undefined : [].concat(link || []),
      id: fromSpout ? link : undefined,
      tuple,
    });
  }
  emitted++;
}

// Plain functions, not classes: scripts subclass them with BasicBolt.call(this).
function Storm() {
  this.logLevels = { trace: 0, debug: 1, info: 2, warn: 3, error: 4 };
}

/** Prepares the component, then calls done(). */
Storm.prototype.initialize = function (conf, context, done) {
  done();
};

/**
 * Called once, at an orderly end; what it prints is a result. It may take a
 * `done` callback, or return a promise.
 */
Storm.prototype.cleanup = function (done) {
  if (done) done();
};

/**
 * Emits {tuple, stream, anchorTupleId} from a bolt or {tuple, stream, id} from a
 * spout. The optional onTaskIds later gets the ids of the tasks that received it.
 */
Storm.prototype.emit = function (details, onTaskIds) {
  if (details.task) throw new Error('emit takes no task: use emitDirect');
  const kind = callbackKind(onTaskIds);
  sendEmit(this, details, kind === USES_IDS);
  if (kind === EMPTY) return;
  callbacks.push(onTaskIds);
  callbackNeedsIds.push(kind === USES_IDS);
  if (!turnComing && component) scheduleTurn();
  if (callbacks.length > MAX_CALLBACKS && !relieving && early === null) relieveCallbacks();
};

/** Emits to details.task alone. */
Storm.prototype.emitDirect = function (details) {
  if (!details.task) throw new Error('emitDirect needs a task');
  sendEmit(this, details, true);
};

/** Sends any frame. */
Storm.prototype.sendMsgToParent = function (msg) {
  send(msg);
  if (msg.command === 'emit' && msg.need_task_ids !== false && !msg.task) {
    callbacks.push(() => {});
    callbackNeedsIds.push(true);
  }
};

Storm.prototype.sync = function () {
  sendText('{"command":"sync"}');
};

/** Reports an error. It neither fails a tuple nor stops the component. */
Storm.prototype.reportError = function (error) {
  send({ command: 'error', msg: describe(error) });
};

/** Updates a metric. */
Storm.prototype.rpcMetrics = function (name, params) {
  send({ command: 'metrics', name, params });
};

['logTrace', 'logDebug', 'logInfo', 'logWarn', 'logError'].forEach((name, level) => {
  Storm.prototype[name] = function (...args) {
    const msg = args.map((arg) => (typeof arg === 'string' ? arg : JSON.stringify(arg))).join(' ');
    send({ command: 'log', msg, level });
  };
});
Storm.prototype.log = Storm.prototype.logInfo;

/** Starts to serve the host, and returns at once. */
Storm.prototype.run = function () {
  component = this;
  claimStdout();
  process.on('uncaughtExceptionMonitor', (error) => {
    if (process.listenerCount('uncaughtException') > 0) return;
    closing = true;
    if (early === null) send({ command: 'error', msg: describe(error) });
  });
  process.stdin.on('data', (chunk) => {
    receive(chunk);
    turn();
  });
  process.stdin.on('end', () => {
    inputEnded = true;
    turn();
  });
};

function describe(error) {
  return typeof error === 'string' ? error : require('util').inspect(error);
}

// Bolts

/** A bolt's input. */
function Tuple(id, component, stream, task, values) {
  this.id = id;
  this.component = component;
  this.stream = stream;
  this.task = task;
  this.values = values;
}

Tuple.prototype.isTickTuple = function () {
  return this.task === -1 && this.stream === '__tick';
};

Tuple.prototype.isHeartbeatTuple = function () {
  return this.task === -1 && this.stream === '__heartbeat';
};

/** A bolt. Its emits are anchored only through anchorTupleId. */
function BasicBolt() {
  Storm.call(this);
  this.anchorTuple = null;
}
Object.setPrototypeOf(BasicBolt.prototype, Storm.prototype);

/** Handles an input or a tick. done() acks it, and done(error) fails it. */
BasicBolt.prototype.process = function (tuple, done) {};

BasicBolt.prototype.ack = function (tup) {
  const end = writeBytes(writeScalar(writeBytes(filled, ACK), tup.id), END_OF_FRAME);
  if (!commit(end)) send({ command: 'ack', id: tup.id });
};

BasicBolt.prototype.fail = function (tup, error) {
  send({ command: 'fail', id: tup.id });
};

function serveBolt() {
  const bolt = component;
  while (inbox.length > 0 && !closing) {
    const msg = inbox.shift();
    const tup = new Tuple(msg.id, msg.comp, msg.stream, msg.task, msg.tuple);
    if (msg.command === 'cleanup') {
      setImmediate(close, 20);
    } else if (tup.isHeartbeatTuple()) {
      answerHeartbeat();
    } else {
      bolt.process(tup, (error) => (error ? bolt.fail(tup, error) : bolt.ack(tup)));
      if (callbacks.length > 0) runCallbacks(callbacks.length);
    }
  }
}

function answerHeartbeat() {
  if (!extended) {
    component.sync();
    flush();
    return;
  }
  // Promises of earlier inputs must settle first: they are no handle.
  queueMicrotask(() => process.nextTick(() => {
    const idle = callbacks.length === 0 && otherHandles().length === 0;
    send({ command: 'sync', idle: idle || undefined });
    flush();
  }));
}

// Returns the kinds of whatever keeps the process alive, standard streams aside.
function otherHandles() {
  if (!process.getActiveResourcesInfo) return ['unknown'];
  const streams = [process.stdin, process.stdout, process.stderr].filter((stream) => stream.unref);
  streams.forEach((stream) => stream.unref());
  const handles = process.getActiveResourcesInfo();
  streams.forEach((stream) => stream.ref());
  return handles;
}

// Spouts

/** A source of tuples. Each hook calls done() when it has finished. */
function Spout() {
  Storm.call(this);
}
Object.setPrototypeOf(Spout.prototype, Storm.prototype);

Spout.prototype.activate = Spout.prototype.deactivate = function (done) {
  if (done) done();
};

Spout.prototype.nextTuple = Spout.prototype.activate;

Spout.prototype.ack = Spout.prototype.fail = function (id, done) {
  if (done) done();
};

let finished = false;

/** Ends the input: nextTuple is not called again, but ack and fail are. */
Spout.prototype.finish = function () {
  if (extended && !finished) send({ command: 'finish' });
  finished = true;
};

// Scripts may call it in place of a hook's done().
Spout.prototype.sync = function () {
  if (hookDone) hookDone();
  else Storm.prototype.sync();
};

let job = null; // the open command, which may take many calls of its hook
let hookDone = null; // set while such a call has not finished
let serving = false;

function serveSpout() {
  if (serving) return;
  serving = true;
  try {
    while (!hookDone && !closing && (job || inbox.length > 0)) {
      if (job) stepJob();
      else openJob(inbox.shift());
    }
  } finally {
    serving = false;
  }
}

function openJob(msg) {
  const { command } = msg;
  if (command === 'next') {
    job = { command, ids: null, calls: 0, before: -1, goal: emitted + (msg.count || 1), deadline: Date.now() + NEXT_MS };
  } else if (command === 'ack' || command === 'fail') {
    job = { command, ids: msg.ids || [msg.id], calls: 0, before: 0, goal: 0, deadline: 0 };
  } else if (command === 'activate' || command === 'deactivate') {
    component[command](Storm.prototype.sync); // stormhost does not insist on this sync
  } else if (command === 'cleanup') {
    close(20);
  } else {
    Storm.prototype.sync();
  }
}

function jobIsDone() {
  if (job.ids) return job.calls === job.ids.length;
  return finished || emitted === job.before || emitted >= job.goal || (job.calls > 0 && Date.now() > job.deadline);
}

function stepJob() {
  if (jobIsDone()) {
    job = null;
    Storm.prototype.sync();
    return;
  }
  const done = () => {
    if (hookDone !== done) return;
    hookDone = null;
    if (!serving) queueMicrotask(serveSpout); // the hook may still emit after done()
  };
  hookDone = done;
  job.before = emitted;
  const call = job.calls++;
  if (job.ids) component[job.command](job.ids[call], done);
  else component.nextTuple(done);
  if (callbacks.length > 0) runCallbacks(callbacks.length);
}

// The end

let whenSettled = null; // runs once no callback of emit is left

// Returns the user's cleanup, unless it needs more than a callback: then it is a helper.
function cleanupHook() {
  const hook = component.cleanup;
  if (typeof hook !== 'function' || hook === Storm.prototype.cleanup) return null;
  const takesCallback = hook.length === 1 && /^[^{]*\b(done|callback|cb|next)\b|native code/.test(sourceOf.call(hook));
  return hook.length === 0 || takesCallback ? hook : null;
}

// Runs the cleanup hook, and lets the process end. Timers get lingerMs more.
function close(lingerMs) {
  if (closing) return;
  closing = true;
  const hook = early === null && cleanupHook();
  let called = false;
  const done = (error) => {
    if (called) return;
    called = true;
    if (error) failCleanup(error);
    whenSettled = () => reportClosed(lingerMs);
    if (callbacks.length === 0 || inputEnded || exiting) whenSettled();
  };
  if (!hook) return done();
  if (extended) outputDecoder = new (require('string_decoder').StringDecoder)('utf8');
  try {
    const result = hook.call(component, done);
    if (result && result.then) result.then(() => hook.length === 0 && done(), failCleanup);
    else if (hook.length === 0) done();
  } catch (error) {
    failCleanup(error);
  }
}

function failCleanup(error) {
  send({ command: 'error', msg: describe(error) });
  process.exit(1);
}

function reportClosed(lingerMs) {
  whenSettled = outputDecoder = null;
  if (extended && early === null) send({ command: 'closed' });
  flush();
  if (exiting) return;
  if (lingerMs === 0) process.exit(0);
  process.removeListener('SIGTERM', onSigterm);
  process.stdin.destroy();
  const onlyTimers = () => otherHandles().every((kind) => kind === 'Timeout' || kind === 'Immediate');
  setInterval(() => onlyTimers() && process.exit(), lingerMs).unref();
}

function onSigterm() {
  if (process.listenerCount('SIGTERM') > 1) return; // the script has added its own
  inputEnded = true;
  close(0);
}

function onExit(status) {
  exiting = true;
  if (status === 0 && component instanceof Spout && cleanupHook()) close(0);
  closing = true;
  if (early === null) flush();
  else for (const frame of early.splice(0)) print(`${frame}\n`);
}

if (startedByHost()) claimStdout();

module.exports.BasicBolt = BasicBolt;
module.exports.Spout = Spout;
module.exports.Tuple = Tuple;
