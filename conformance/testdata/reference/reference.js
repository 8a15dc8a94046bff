// The reference bolt and spout for storm.js: reference.js bolt|spout
const storm = require('./storm');

const ignore = () => {};

class Bolt extends storm.BasicBolt {
  initialize(conf, context, done) {
    Object.assign(this, { conf, context, held: [] });
    done();
  }

  process(tuple, done) {
    if (tuple.isTickTuple()) return this.emit({ tuple: ['tick'] }, () => done());
    const [action, argument] = tuple.values;
    const emit = (value, options, then = () => done()) =>
      this.emit({ tuple: [value], anchorTupleId: tuple.id, ...options }, then);
    switch (action) {
      case 'echo': return emit(argument);
      case 'stream': return emit(argument, { stream: 'other' });
      case 'ids': return emit(argument, {}, (ids) => emit(ids));
      case 'source': return emit([tuple.component, tuple.stream, tuple.task]);
      case 'conf': return emit([this.conf[argument], this.context.taskid]);
      case 'fail': return this.fail(tuple);
      case 'hold': return this.held.push(tuple);
      case 'release': {
        const anchors = [...this.held.splice(0), tuple];
        return emit(argument, { anchorTupleId: anchors.map((t) => t.id) }, () => anchors.forEach((t) => this.ack(t)));
      }
      case 'direct':
        this.emitDirect({ tuple: [argument], task: argument, stream: 'direct', anchorTupleId: tuple.id });
        break;
      case 'log': this.logWarn(argument); break;
      case 'error': this.reportError?.(argument); break;
      case 'metric': this.rpcMetrics?.(argument, 1); break;
      case 'print': console.log(argument); break;
      case 'raise': throw new Error(argument);
    }
    done();
  }
}

class Spout extends storm.Spout {
  initialize(conf, context, done) {
    this.plan = conf['reference.plan'];
    done();
  }

  activate(done) { done(); }

  deactivate(done) { done(); }

  nextTuple(done) {
    const [action, argument] = this.plan.shift() || [];
    const tuple = [argument];
    switch (action) {
      case 'emit': this.emit({ tuple, id: argument }, ignore); break;
      case 'untracked': this.emit({ tuple }, ignore); break;
      case 'stream': this.emit({ tuple, stream: 'other' }, ignore); break;
      case 'direct': this.emitDirect({ tuple, task: argument, stream: 'direct' }); break;
      case 'ids': return this.emit({ tuple }, (ids) => this.emit({ tuple: [ids] }, () => done()));
    }
    done();
  }

  ack(id, done) { this.emit({ tuple: [id], stream: 'other' }, () => done()); }

  fail(id, done) { this.emit({ tuple: [id], id }, () => done()); }
}

new { bolt: Bolt, spout: Spout }[process.argv[2]]().run();
