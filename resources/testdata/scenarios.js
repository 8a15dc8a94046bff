// Components for the adapter tests. The first argument picks one.
const { execFileSync } = require('child_process');
const { BasicBolt, Spout } = require('./storm');

const block = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

const scenarios = {
  Echo: class extends BasicBolt {
    process(tup, done) {
      this.emit({ tuple: [tup.component, tup.stream, tup.task, tup.isTickTuple(), tup.values], anchorTupleId: tup.id });
      done();
    }
  },

  Repeat: class extends BasicBolt {
    process(tup) {
      this.emit({ tuple: tup.values });
    }
  },

  Helper: class extends BasicBolt {
    cleanup(text) {
      return text.trim();
    }
  },

  Prints: class extends BasicBolt {
    constructor() {
      super();
      console.log('before run');
      this.log('early', 'log');
    }

    process(tup, done) {
      console.log('in process');
      execFileSync('echo', ['from a subprocess'], { stdio: ['ignore', 'inherit', 'inherit'] });
      done();
    }
  },

  Values: class extends BasicBolt {
    process() {
      const tuple = ['before', [1]];
      this.emit({ tuple });
      tuple[0] = 'after';
      tuple[1].push(tuple);
      try {
        this.emit({ tuple });
      } catch (error) {
        this.emit({ tuple: ['refused'] });
      }
      this.emit({ tuple: ['é😀"\\\n', 1.5, null, true] });
    }
  },

  Blocks: class extends BasicBolt {
    process() {
      for (let n = 0; n < 3003; n++) {
        this.emit({ tuple: [n] });
        if (n === 2999) block(300);
      }
      block(600000);
    }
  },

  Cleanup: class extends BasicBolt {
    process(tup) {
      this.held = tup;
      this.log('holding');
    }

    async cleanup() {
      console.log('é'.repeat(100000));
      await new Promise(setImmediate);
      process.stdout.write('total');
      this.emit({ tuple: ['last'], anchorTupleId: this.held.id });
      this.ack(this.held);
    }
  },

  BadCleanup: class extends BasicBolt {
    cleanup(done) {
      done(new Error('disk full'));
    }
  },

  Busy: class extends BasicBolt {
    async process() {
      await null;
      setTimeout(() => {}, 600000);
    }
  },

  Crash: class extends BasicBolt {
    process() {
      this.emit({ tuple: ['sent'] });
      throw new Error('no such word');
    }
  },

  // JavaScript's threads are its callbacks.
  Threads: class extends BasicBolt {
    process() {
      for (let n = 0; n < 800; n++) {
        setTimeout(() => this.emit({ tuple: [n] }, (ids) => this.emit({ tuple: [n, ids] })), n % 7);
      }
    }
  },

  Five: class extends Spout {
    nextTuple(done) {
      this.sent = (this.sent || 0) + 1;
      this.emit({ tuple: [this.sent], id: this.sent }, () => done());
      if (this.sent === 5) this.finish();
    }

    ack(id, done) {
      this.log('acked', id);
      setImmediate(done);
    }

    fail(id, done) {
      this.emit({ tuple: ['again'], id });
      done();
    }
  },

  Exits: class extends Spout {
    nextTuple() {
      this.emit({ tuple: ['sent'] });
      process.exit(0);
    }
  },

  Endless: class extends Spout {
    nextTuple() {
      for (let n = 0; ; ) {
        this.emit({ tuple: [n++] }, () => {});
        if (n % 1000 === 0) console.log(n);
      }
    }
  },

  EndlessCallbacks: class extends Spout {
    nextTuple() {
      for (let n = 0; ; n++) {
        this.emit({ tuple: [n] }, (ids) => n === 100 && this.log(ids));
      }
    }
  },
};

new scenarios[process.argv[2]]().run();
