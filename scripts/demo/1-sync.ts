import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { Device } from '../../test/support/device.ts';
import { type Sandbox, until } from '../../test/support/sandbox.ts';
import { Sshd } from '../../test/support/sshd.ts';
import { filesIn } from '../../test/sync/support/trees.ts';

export default async function sync(sandbox: Sandbox) {
  console.log('== Sync: two devices and a private sshd ==');
  const sshd = await new Sshd(sandbox).start();
  const devices = [new Device(sandbox, 'laptop'), new Device(sandbox, 'desktop')];
  const [laptop, desktop] = devices;
  for (const device of devices) {
    await device.init(sshd.initArgs());
    await device.start();
    await device.ok('sync');
  }

  const savedAt = performance.now();
  laptop.write('notes.txt', 'Buy milk.');
  await until(() => desktop.read('notes.txt') === 'Buy milk.', { every: 1 });
  console.log(`The laptop saved notes.txt; it was on the desktop ${Math.round(performance.now() - savedAt)} ms later.`);

  for (const device of devices) await device.ok('pause');
  laptop.write('notes.txt', 'Buy milk and eggs.');
  desktop.write('notes.txt', 'Buy milk and tea.');
  console.log('Both were paused and edited it. After they resume, each holds:');
  for (const device of devices) await device.ok('resume');
  await until(
    () =>
      Object.keys(filesIn(laptop.folder)).length === 2 &&
      isDeepStrictEqual(filesIn(laptop.folder), filesIn(desktop.folder)),
  );
  for (const [name, content] of Object.entries(filesIn(desktop.folder))) console.log(`  ${name}: ${content}`);
  assert.deepEqual(Object.values(filesIn(desktop.folder)).sort(), ['Buy milk and eggs.', 'Buy milk and tea.']);
}
