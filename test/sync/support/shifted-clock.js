// Preloaded into the CLI: shifts its wall clock by the seconds that the file CLOCK_SHIFT holds, also while it runs.
import { readFileSync } from 'node:fs';

const RealDate = Date;
let [shift, readAt] = [0, -Infinity];

function now() {
  if (performance.now() - readAt > 20) {
    [shift, readAt] = [Number(readFileSync(process.env.CLOCK_SHIFT, 'utf8')) * 1000, performance.now()];
  }
  return RealDate.now() + shift;
}

globalThis.Date = new Proxy(RealDate, {
  construct: (target, args) => new target(...(args.length > 0 ? args : [now()])),
  get: (target, name) => (name === 'now' ? now : target[name]),
});
