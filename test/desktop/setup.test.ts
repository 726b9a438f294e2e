import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DesktopApp, noDesktop } from '../support/desktop-app.ts';
import { Device } from '../support/device.ts';
import { Gate } from '../support/gate.ts';
import { freePort } from '../support/sandbox.ts';
import { makeKey, Sshd } from '../support/sshd.ts';
import { testSandbox } from '../support/test-sandbox.ts';

const serverField = (app: DesktopApp) => app.page.getByLabel('Server', { exact: true });
const alert = (app: DesktopApp) => app.page.getByRole('alert').innerText();
const shows = (app: DesktopApp, words: string) => expect.poll(() => app.text()).toContain(words);

async function showErrors(app: DesktopApp) {
  await app.openTab('logs');
  await app.page.getByLabel('Level').selectOption('error');
}

describe.skipIf(noDesktop)('the set-up', () => {
  test('keeps its form, stops on Back, and shows no answer to an outdated request', async () => {
    const device = new Device(testSandbox());
    const server = await new Sshd(device.sandbox).start();
    const gate = await Gate.start(device.sandbox, server.port);
    device.write('one.txt', '1');
    const otherFolder = device.sandbox.folder('other');
    for (const name of ['a', 'b', 'c']) writeFileSync(join(otherFolder, name), name);
    const app = await DesktopApp.launch(device);
    await app.resizeToSmallest();

    const deadPort = await freePort();
    await serverField(app).fill(server.address(deadPort));
    await app.page.getByLabel('Key file').fill(server.identity);
    await app.button('Connect').click();
    await expect.poll(() => alert(app)).toContain('Cannot reach');
    expect(await app.isInView(app.page.getByRole('alert'), app.button('Connect'))).toBe(true);
    await showErrors(app);
    await shows(app, `Cannot reach 127.0.0.1 on port ${deadPort}`);
    await app.openTab('activity');
    expect(await serverField(app).inputValue()).toBe(server.address(deadPort));

    await serverField(app).fill(server.address(gate.port));
    await app.button('Connect').click();
    await shows(app, server.fingerprint);
    gate.isShut = true;
    await app.button('Trust this server').click();
    await expect.poll(() => gate.waiting.size).toBe(1);
    await app.button('Back').click();
    await expect.poll(() => gate.waiting.size).toBe(0);
    gate.open();
    // It asks again, so the key was not remembered.
    await app.button('Connect').click();
    await app.button('Trust this server').click();
    await expect.poll(() => app.text()).toMatch(/1 file\s+to send/);
    expect(await app.isInView(app.button('Back'), app.button('Start syncing'))).toBe(true);

    await app.button('Back').click();
    gate.isShut = true;
    await app.button('Connect').click();
    await expect.poll(() => gate.waiting.size).toBe(1);
    await app.page.getByLabel('Folder to sync').fill(otherFolder);
    await expect.poll(() => gate.waiting.size).toBe(0);
    gate.open();
    await app.button('Connect').click();
    await expect.poll(() => app.text()).toMatch(/3 files\s+to send/);

    // The second click of a double click lands on whatever has come under the pointer.
    for (const control of [app.button('Start syncing'), app.page.getByLabel('Start at login')]) {
      await control.dispatchEvent('click', { detail: 2 });
    }
    expect(await app.page.getByLabel('Start at login').getAttribute('aria-checked')).toBe('true');
    expect(await app.button('Start syncing').getAttribute('aria-busy')).not.toBe('true');
    // Had the connections been left to time out, rather than been stopped, the log would say so.
    expect(await device.ok('log')).not.toMatch(/no answer|cancelled|was lost/);
    expect(app.errors).toEqual([]);
  });

  test('names what is wrong with a trial folder, and refills or replaces a removed folder', async () => {
    const device = new Device(testSandbox());
    device.write('note.txt', 'hello');
    const app = await DesktopApp.launch(device);
    await app.resizeToSmallest();
    const standIn = app.page.getByLabel('Folder that stands in');
    await app.page.getByLabel('Try it with a folder on this computer').check();
    for (const typed of ['My backup', 'backup']) {
      await standIn.fill(typed);
      await app.button('Connect').click();
      await expect.poll(() => alert(app)).toContain(`"${typed}" is not the full path of a folder.`);
    }
    await standIn.fill(`${device.folder}/`);
    await app.button('Connect').click();
    await shows(app, 'would be its own server');
    await app.button('This computer is the server').click();
    await app.button('Start syncing').waitFor();
    await app.button('Back').click();
    await standIn.fill('~/My backup');
    await app.button('Connect').click();
    await app.button('Start syncing').click();
    await expect.poll(() => readFileSync(join(device.userHome, 'My backup/note.txt'), 'utf8')).toBe('hello');
    await shows(app, 'Up to date');

    rmSync(device.folder, { recursive: true });
    await app.button('Choose another folder…').waitFor();
    await app.button('Choose another folder…').click();
    await app.page.getByLabel('Folder to sync').fill('~/Elsewhere');
    await showErrors(app);
    await shows(app, `${device.folder} is missing`);
    await app.openTab('activity');
    expect(await app.page.getByLabel('Folder to sync').inputValue()).toBe('~/Elsewhere');
    await app.button('Cancel').click();
    await app.openTab('activity');
    await app.button('Set up again…').click();
    await app.button('Start syncing').click();
    await expect.poll(() => device.read('note.txt')).toBe('hello');
    await shows(app, 'Up to date');
    expect(app.errors).toEqual([]);
  });

  test('offers ways past a refused key, and past a changed host key', async () => {
    const device = new Device(testSandbox());
    const server = await new Sshd(device.sandbox).start();
    const app = await DesktopApp.launch(device);
    await app.resizeToSmallest();
    await serverField(app).fill(server.address());
    await app.button('Connect').click();
    await app.button('Trust this server').click();
    await app.button('Make a new key').click();
    await app.button('Show my public key…').waitFor();
    await app.button('Show my public key…').click();
    await app.button('I have added it').click();
    await expect.poll(() => alert(app)).toContain('refused the key');
    expect(await app.isInView(app.page.getByRole('alert'), app.button('Back'))).toBe(true);
    expect(await app.accessibilityProblems()).toEqual([]);
    await app.button('Show my public key…').click();
    await app.button('Copy').click();
    await shows(app, 'Copied');
    appendFileSync(server.authorizedKeys, `${await app.electron.evaluate(({ clipboard }) => clipboard.readText())}\n`);
    await app.button('I have added it').click();
    await app.button('Dismiss').click();
    await app.button('Start syncing').click();
    await shows(app, 'Up to date');

    // The server is reinstalled: it has a new host key, and has forgotten this device's.
    await device.engine.call('sync.pause', {});
    await server.stop();
    for (const file of [server.hostKeyFile, `${server.hostKeyFile}.pub`]) rmSync(file);
    makeKey(server.hostKeyFile);
    writeFileSync(server.authorizedKeys, readFileSync(`${server.identity}.pub`));
    await server.start();
    device.write('later.txt', 'later');
    await device.engine.call('sync.resume', {});
    await shows(app, server.fingerprint);
    expect(await app.text()).not.toContain('syncbox init');
    expect(await app.accessibilityProblems()).toEqual([]);
    await expect.poll(() => app.desktop.notifications().at(-1)?.text).toContain(server.fingerprint);
    expect(JSON.stringify(app.desktop.notifications())).not.toContain('syncbox init');
    expect((await device.cli(['sync'])).stderr).toContain('--host-key');
    await app.button('Accept the new key…').click();
    await expect.poll(() => app.page.getByRole('dialog').innerText()).toContain(server.fingerprint);
    await app.button('Cancel').click();
    expect((await device.cli(['sync'])).stderr).toContain('has changed');
    await app.button('Accept the new key…').click();
    await app.button('It is my server').click();

    await app.button('Connect again…').click();
    expect(existsSync(join(server.folder, 'later.txt'))).toBe(false);
    await app.willPick(server.identity);
    await app.button('Use another key…').click();
    await app.button('Start syncing').click();
    await expect.poll(() => readFileSync(join(server.folder, 'later.txt'), 'utf8')).toBe('later');
    expect(app.errors).toEqual([]);
  });
});
