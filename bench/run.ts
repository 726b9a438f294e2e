import { readdirSync } from 'node:fs';
import { cpus, totalmem } from 'node:os';

// `npm run bench -- NAME [ARGS…]` runs bench/NAME.bench.ts; with no name, all of them.
const known = readdirSync(import.meta.dirname).flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);
const [name, ...args] = process.argv.slice(2);
if (name && !known.includes(name)) {
  console.error(`There is no benchmark "${name}". Choose from: ${known.join(', ')}.`);
  process.exit(2);
}
console.log(`${cpus().length} x ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`);
for (const chosen of name ? [name] : known) {
  console.log(`\n## ${chosen}`);
  await (await import(`./${chosen}.bench.ts`)).default(args);
}
