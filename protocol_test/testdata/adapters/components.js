// Components that use only Apache's API. The first argument picks one.
const fs = require('fs');
const { BasicBolt, Spout } = require('./storm');

const ignore = () => {};

// Subclasses in the way of Apache's examples.
function subclass(Base, methods) {
  function Component() {
    Base.call(this);
  }
  Component.prototype = Object.assign(Object.create(Base.prototype), methods);
  return Component;
}

const components = {
  Whose: subclass(BasicBolt, {
    process(tup, done) {
      this.emit({ tuple: [Spout.prototype.finish ? 'ours' : 'apache'], anchorTupleId: tup.id }, () => done());
    },
  }),

  Split: subclass(BasicBolt, {
    process(tup, done) {
      for (const word of tup.values[0].split(' ').filter(Boolean)) {
        this.emit({ tuple: [word], anchorTupleId: tup.id }, ignore);
      }
      done();
    },
  }),

  Repeat: subclass(BasicBolt, {
    process(tup, done) {
      this.emit({ tuple: tup.values, anchorTupleId: tup.id }, () => done());
    },
  }),

  Ask: subclass(BasicBolt, {
    process(tup, done) {
      this.emit({ tuple: tup.values, anchorTupleId: tup.id }, (ids) => {
        this.emit({ tuple: [ids.sort((a, b) => a - b)], stream: 'other', anchorTupleId: tup.id }, ignore);
        done();
      });
    },
  }),

  Direct: subclass(BasicBolt, {
    process(tup, done) {
      this.emitDirect({ tuple: tup.values, task: 4, stream: 'direct', anchorTupleId: tup.id });
      done();
    },
  }),

  Refuse: subclass(BasicBolt, {
    process(tup, done) {
      done(tup.values[0] === 'no' ? new Error('refused') : null);
    },
  }),

  Pair: subclass(BasicBolt, {
    process(tup, done) {
      const { first } = this;
      this.first = first ? null : tup;
      if (!first) return;
      this.emit({ tuple: [first.values[0] + tup.values[0]], anchorTupleId: [first.id, tup.id] }, ignore);
      this.ack(first);
      done();
    },
  }),

  Tick: subclass(BasicBolt, {
    process(tup) {
      if (!tup.isTickTuple()) {
        this.held = tup;
      } else if (this.held) {
        this.emit({ tuple: tup.values, anchorTupleId: this.held.id }, ignore);
        this.ack(this.held);
        this.held = null;
      }
    },
  }),

  Describe: subclass(BasicBolt, {
    initialize(conf, context, done) {
      this.known = [conf.greeting, context.componentid];
      setImmediate(done);
    },
    process(tup, done) {
      this.logWarn('described');
      this.emit({ tuple: [[...this.known, tup.component, tup.stream, tup.task]], anchorTupleId: tup.id }, () => done());
    },
  }),

  Replay: subclass(Spout, {
    waiting: [[0, 'a'], ['one', 'bad'], [2, 'c']],
    open: 3,
    nextTuple(done) {
      if (this.open === 0) process.exit(0);
      if (this.waiting.length === 0) return done();
      const [id, word] = this.waiting.shift();
      this.emit({ tuple: [word], id }, (ids) => this.emit({ tuple: [ids.sort()], stream: 'other' }, () => done()));
    },
    ack(id, done) {
      this.open--;
      this.emit({ tuple: [['acked', id]], stream: 'other' }, () => done());
    },
    fail(id, done) {
      this.emit({ tuple: ['again'], id }, () => done());
    },
  }),

  Consumer: subclass(Spout, {
    nextTuple() {
      const emit = (n) => n < 3000 && this.emit({ tuple: [n], id: n }, () => emit(n + 1));
      emit(0);
    },
  }),

  Lines: subclass(Spout, {
    sent: 0,
    acked: 0,
    nextTuple(done) {
      if (this.sent < 800) this.emit({ tuple: ['é js'], id: ++this.sent }, ignore);
      done();
    },
    ack(id, done) {
      if (++this.acked === 800) fs.writeFileSync(`${process.env.RESULTS}/js`, '');
      done();
    },
  }),
};

new components[process.argv[2]]().run();
