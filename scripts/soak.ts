import { parseArgs } from 'node:util';
import { Sandbox } from '../test/support/sandbox.ts';
import { Model } from '../test/sync/support/model.ts';

// Runs the model of test/sync/support/model.ts, seed after seed, until enough faults have been injected.
const { values } = parseArgs({
  options: {
    faults: { type: 'string', default: '1000' },
    seed: { type: 'string', default: '100' },
    every: { type: 'string', default: '1' },
  },
});
const totals: Record<string, number> = {};
let [faults, contents] = [0, 0];

for (let seed = Number(values.seed); faults < Number(values.faults); seed += Number(values.every)) {
  const sandbox = new Sandbox();
  const model = new Model(sandbox, seed);
  const isLive = seed % 2 === 1;
  try {
    await model.setUp();
    for (let step = 0; step < 40; step++) await (isLive ? model.liveStep() : model.step());
    if (isLive) await model.settleLive();
    contents += (await model.verify()).contents;
  } catch (error) {
    console.error(`${model.story.join('\n')}\nSeed ${seed} failed.`, error);
    console.error(`Its folders are kept in ${await sandbox.keep()}.`);
    process.exitCode = 1;
    continue;
  } finally {
    await sandbox.dispose();
  }
  faults += model.faultCount;
  for (const [kind, count] of Object.entries(model.faults)) totals[kind] = (totals[kind] ?? 0) + count;
  console.log(
    `Seed ${seed} (${isLive ? 'running engines' : 'single commands'}; ${model.modes.join(', ')}): ${model.faultCount} faults, nothing lost.`,
  );
}
if (!process.exitCode)
  console.log(`${faults} faults and ${contents} contents; all converged and nothing was lost.`, totals);
