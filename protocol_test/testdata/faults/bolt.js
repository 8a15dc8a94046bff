// Passes on each word, and dies of "raise".
const storm = require('./storm');

const bolt = new storm.BasicBolt();
bolt.process = function (tup, done) {
  if (tup.values[0] === 'raise') throw new RangeError('a bad word');
  this.emit({ tuple: tup.values, anchorTupleId: tup.id }, () => {});
  done();
};
bolt.run();
