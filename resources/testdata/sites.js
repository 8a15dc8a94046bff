// Calls emit with many callbacks. "used" must get task ids, and "dropped" must not ask.
const assert = require('assert');
const { BasicBolt } = require('./storm');

const bolt = new BasicBolt();
bolt.process = (tup, done) => {
  const results = [];
  const keep = (ids) => results.push(ids);
  const used = [
    keep,
    keep.bind(null),
    function (ids) { keep(ids); },
    function () { keep(arguments[0]); },
    function (ids) { keep(eval('i' + 'ds')); },
    function (ids) { keep(\u0069ds); },
    (...all) => keep(all[0]),
    ([a, b]) => keep([a, b]),
    (ids = []) => keep(ids),
    ids => keep(JSON.parse(`[${ids}]`)),
    async ($) => keep($),
    { method(ids) { keep(ids); } }.method,
    new Proxy(() => {}, { apply: (target, self, args) => keep(args[0]) }),
  ];
  for (const callback of used) bolt.emit({ tuple: ['used'] }, callback);
  for (const callback of [undefined, () => {}, function (ids) {}]) bolt.emit({ tuple: ['dropped'] }, callback);
  let returned = false;
  bolt.emit({ tuple: ['dropped'] }, function (ids) {
    assert(returned);
    assert.deepStrictEqual(results, used.map(() => [7, 8]));
    done();
  });
  returned = true;
};
bolt.run();
