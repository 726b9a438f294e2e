import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FlakyProxy } from '../harvest/flaky-proxy.ts';
import { Job, keysOf, linesOf } from '../harvest/job.ts';
import { numbered, Redis } from '../harvest/redis.ts';
import { DesktopApp, noDesktop } from '../support/desktop-app.ts';
import { Device } from '../support/device.ts';
import { testSandbox } from '../support/test-sandbox.ts';

test.skipIf(noDesktop)('a harvest is started, watched, stopped, resumed and opened in the window', async () => {
  const sandbox = testSandbox();
  const redis = await Redis.start(sandbox);
  const pairs = numbered(3000);
  await redis.fill(pairs);
  await redis.send('CONFIG', 'SET', 'requirepass', 'hunter2');
  // Holds the last keys back, so that the job is still running when it is stopped.
  const proxy = await FlakyProxy.start(
    sandbox,
    redis.port,
    ({ args }) => args.includes('key:2999') && { wire: '-LOADING <b>wait</b>\r\n' },
  );
  const job = new Job(sandbox, [...keysOf(pairs), 'missing']);
  const app = await DesktopApp.launch(new Device(sandbox), { tab: 'harvest' });
  const { page } = app;
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const opened = await app.watchFileManager();

  await app.prepareHarvest(proxy.url, `${job.keysFile}.gone`, job.out);
  await page.getByText('More options').click();
  await page.getByLabel('Keys per request').fill('５００');
  await press('Start');
  await expect.poll(() => app.text()).toContain('Cannot read the keys');
  expect(await app.accessibilityProblems()).toEqual([]);
  await page.getByLabel('Key file').fill(job.keysFile);
  await press('Start');

  await expect.poll(() => app.text()).toContain('refused the login');
  await page.getByLabel('Password').fill('hunter2');
  await page.keyboard.press('Enter');
  await expect.poll(() => app.text()).toMatch(/Round \d+: .* left.*\(LOADING <b>wait<\/b>\)/);
  expect(await app.accessibilityProblems()).toEqual([]);
  await press('Stop');
  await expect.poll(() => app.text()).toContain('Stopped');
  expect(job.lines('unresolved.keys')).toContain('key:2999');

  proxy.fault = () => undefined;
  await press('Resume');
  await expect
    .poll(() => app.text())
    .toMatch(/Finished\s+Found\s+3,000\s+Absent\s+1\s+Wrong type\s+0\s+Unresolved\s+0/);
  expect(await page.getByRole('img', { name: 'Keys left per round' }).getAttribute('aria-label')).toMatch(
    /: 3,001 → .* → 1 → 0$/,
  );
  expect(job.lines()).toEqual(linesOf(pairs));
  await press('Open results');
  await expect.poll(opened).toEqual([job.out]);
  await press('Take off the list; the files stay');
  await expect.poll(() => app.text()).toContain('No harvests yet');
  expect(app.errors).toEqual([]);
});

test.skipIf(noDesktop)('a finished harvest is read again and changed, in the smallest window', async () => {
  const sandbox = testSandbox();
  const redis = await Redis.start(sandbox);
  await redis.fill([['text', 'old']]);
  await redis.send('HSET', 'hash', 'field', 'value');
  await redis.send('CONFIG', 'SET', 'requirepass', 'hunter2');
  const job = new Job(sandbox, ['text', 'hash']);
  const app = await DesktopApp.launch(new Device(sandbox), { tab: 'harvest' });
  const { page } = app;
  const dialog = page.getByRole('dialog');
  const inDialog = (name: string) => dialog.getByRole('button', { name, exact: true });
  await page.setViewportSize({ width: 680, height: 460 });

  await app.prepareHarvest(redis.url, job.keysFile, job.out);
  await page.getByLabel('Password').fill('hunter2');
  await page.keyboard.press('Enter');
  await expect.poll(() => app.text()).toMatch(/Finished\s+Found\s+1\s+Absent\s+0\s+Wrong type\s+1/);

  await redis.fill([['text', 'new']]);
  expect(await app.button('Read again').isDisabled()).toBe(true);
  await page.getByLabel('Password').fill('hunter2');
  await app.button('Read again').click();
  await expect.poll(() => job.lines()).toEqual(['text\tnew']);

  await app.button('Change…').click();
  await dialog.getByLabel('Password').fill('hunter2');
  await dialog.getByLabel('Format').selectOption('jsonl');
  await dialog.getByLabel('Keys to read').selectOption('all');
  await inDialog('Read again').click();
  await expect.poll(() => app.text()).toMatch(/Finished\s+Found\s+2\s+Absent\s+0\s+Wrong type\s+0/);
  expect(job.rows().hash.value).toEqual({ field: 'value' });

  writeFileSync(job.keysFile, 'text\n');
  await app.prepareHarvest(redis.url, job.keysFile, job.out);
  await dialog.getByLabel('Password').fill('hunter2');
  await page.getByText('More options').click();
  await inDialog('Start').click();
  await expect.poll(() => app.text()).toContain('belongs to another key list');
  for (const part of [dialog.getByRole('alert'), inDialog('Start'), inDialog('Replace the results')]) {
    const { y, height } = (await part.boundingBox())!;
    expect([y >= 0, y + height <= 460]).toEqual([true, true]);
  }
  expect(await app.accessibilityProblems()).toEqual([]);
  await inDialog('Replace the results').click();
  await expect.poll(() => app.text()).toMatch(/Finished\s+Found\s+1\s/);
  expect([job.lines(), app.errors]).toEqual([['text\tnew'], []]);
});
