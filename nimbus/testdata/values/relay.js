// Passes on the list, the map and the float.
'use strict';

const storm = require('./storm');

const bolt = new storm.BasicBolt();
bolt.process = function (tuple, done) {
  this.emit({ tuple: tuple.values.slice(0, 3), anchorTupleId: tuple.id }, () => done());
};
bolt.run();
