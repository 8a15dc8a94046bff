// Preloaded through NODE_OPTIONS. Gives stormhost's storm.js to a script that
// requires "storm" or "./storm" and has no such file of its own.
'use strict';

const Module = require('module');
const path = require('path');

const adapter = path.join(__dirname, 'storm.js');
const adapterName = /^(\.\.?\/)*storm(\.js)?$/;
const resolve = Module._resolveFilename;

function namesAdapter(request) {
  // An absolute name comes from require(__dirname + '/storm').
  return adapterName.test(path.isAbsolute(request) ? path.basename(request) : request);
}

Module._resolveFilename = function (request, parent, isMain, ...rest) {
  try {
    return resolve.call(this, request, parent, isMain, ...rest);
  } catch (error) {
    if (error.code === 'MODULE_NOT_FOUND' && !isMain && namesAdapter(request)) return adapter;
    throw error;
  }
};
