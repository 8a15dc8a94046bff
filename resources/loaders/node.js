// Preloaded through NODE_OPTIONS. Gives stormhost's storm.js to a script that
// requires or imports "storm" or "./storm" and has no such file of its own.
'use strict';

const { registerHooks } = require('module');
const path = require('path');
const { pathToFileURL } = require('url');

const adapter = pathToFileURL(path.join(__dirname, 'storm.js')).href;
const adapterName = /^(\.\.?\/)*storm(\.js)?$/;

function namesAdapter(request) {
  // An absolute name comes from require(__dirname + '/storm').
  return adapterName.test(path.isAbsolute(request) ? path.basename(request) : request);
}

function resolve(request, context, next) {
  try {
    return next(request, context);
  } catch (error) {
    const missing = error.code === 'MODULE_NOT_FOUND' || error.code === 'ERR_MODULE_NOT_FOUND';
    if (missing && context.parentURL && namesAdapter(request)) return { url: adapter, shortCircuit: true };
    throw error;
  }
}

// Every Node child loads this file, also one with its own adapter on a Node without hooks.
if (registerHooks) registerHooks({ resolve });
