// Components for node-storm. The first argument picks one.
const storm = require('node-storm');

const bolts = {
  Split: storm.basicbolt(function (data) {
    for (const word of data.tuple[0].split(' ').filter(Boolean)) this.emit([word]);
  }),

  Repeat: storm.basicbolt(function (data) {
    this.emit(data.tuple);
  }),

  Ask: storm.bolt(function (data) {
    this.emit(data.tuple, { anchors: [data.id] }).then((ids) => {
      this.emit([ids.sort()], { stream: 'other', anchors: [data.id] });
      this.ack(data);
    });
  }),

  Direct: storm.basicbolt(function (data) {
    this.emit(data.tuple, { stream: 'direct', task: 4 });
  }),

  Refuse: storm.basicbolt((data) => {
    if (data.tuple[0] === 'no') throw new Error('refused');
  }),
};

const waiting = [[0, 'a'], ['one', 'bad'], [2, 'c']];
let open = waiting.length;

const replay = storm.spout(function (sync) {
  if (open === 0) process.exit(0);
  if (waiting.length === 0) return sync();
  const [id, word] = waiting.shift();
  this.emit([word], { id }).then((ids) => this.emit([ids.sort()], { stream: 'other' })).then(sync);
});
replay.on('ack', ({ id }) => {
  open--;
  replay.collector.emit([['acked', id]], { stream: 'other' });
  replay.collector.sync();
});
replay.on('fail', ({ id }) => {
  replay.collector.emit(['again'], { id });
  replay.collector.sync();
});

// The script holds a whole topology, in which the handshake names the part to run.
const builder = storm.topologybuilder();
const name = process.argv[2];
if (name === 'Replay') builder.setSpout('child', replay);
else builder.setBolt('child', bolts[name]);
require('node-storm/lib/worker')(builder.createTopology()).run();
