import { expect, it, onTestFailed } from 'vitest';
import { testSandbox } from '../support/test-sandbox.ts';
import { Model } from './support/model.ts';

it('three devices under random edits, kills and cut connections converge and lose nothing', async () => {
  const model = new Model(testSandbox(), 1);
  onTestFailed(() => console.log(model.story.join('\n')));
  await model.setUp();
  for (let step = 0; step < 24; step++) await model.step();
  expect((await model.verify()).contents).toBeGreaterThan(10);
  expect(model.faultCount).toBeGreaterThan(5);
}, 180_000);
