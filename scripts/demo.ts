import { readdirSync } from 'node:fs';
import { Sandbox } from '../test/support/sandbox.ts';

// Each file in demo/ is one act. It tells what it does, and throws if the result is not what it should be.
for (const file of readdirSync(new URL('demo', import.meta.url)).sort()) {
  const sandbox = new Sandbox();
  try {
    await (await import(`./demo/${file}`)).default(sandbox);
  } finally {
    await sandbox.dispose();
  }
}
console.log('\nEvery check held.');
