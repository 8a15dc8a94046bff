// Preloaded into a child that has no host. Apache's storm.js calls a method
// that stdout has only when it is a pipe.
process.stdout.setEncoding ??= () => {};
