// Preloaded into the CLI: kills it just before its DIE_AT-th step that changes a disk or sends to the server.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import net from 'node:net';

let stepsLeft = Number(process.env.DIE_AT);

function countCalls(owner, name) {
  const real = owner[name];
  owner[name] = function (...args) {
    if (--stepsLeft === 0) process.kill(process.pid, 'SIGKILL');
    return real.apply(this, args);
  };
}

for (const name of [
  'renameSync',
  'linkSync',
  'unlinkSync',
  'rmdirSync',
  'writeFileSync',
  'utimesSync',
  'fsync',
  'appendFileSync',
])
  countCalls(fs, name);
countCalls(net.Socket.prototype, 'write');
syncBuiltinESMExports();
