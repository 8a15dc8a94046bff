// A bolt that splits a line into lower-case words.
const storm = require('./storm');

class Split extends storm.BasicBolt {
  process(tup, done) {
    for (const word of tup.values[0].toLowerCase().match(/\S+/g) || []) {
      this.emit({ tuple: [word], anchorTupleId: tup.id });
    }
    done(); // acks the input; done(error) fails it
  }
}

new Split().run();
