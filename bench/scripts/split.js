// Emits each word of a line.
const storm = require('./storm');

const bolt = new storm.BasicBolt();
bolt.process = function (tup, done) {
  for (const word of tup.values[0].split(' ')) {
    this.emit({ tuple: [word], anchorTupleId: tup.id }, function () {});
  }
  done();
};
bolt.run();
