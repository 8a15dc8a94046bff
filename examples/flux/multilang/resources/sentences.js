// Emits each sentence once, and again if its tree fails.
const storm = require('./storm');

const SENTENCES = [
  'a spout reads the stream',
  'a bolt splits the stream',
  'the last bolt counts the stream',
];

class Sentences extends storm.Spout {
  waiting = SENTENCES.map((_, id) => id);

  nextTuple(done) {
    const id = this.waiting.shift();
    if (id === undefined) {
      setTimeout(done, 100);
      return;
    }
    this.emit({ tuple: [SENTENCES[id]], id: String(id) }, () => done());
  }

  fail(id, done) {
    this.waiting.push(Number(id));
    done();
  }

  // Apache's storm.js leaves a command open unless its hook calls done.
  ack(id, done) { done(); }
  activate(done) { done(); }
  deactivate(done) { done(); }
}

new Sentences().run();
