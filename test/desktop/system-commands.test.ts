import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SaxesParser } from 'saxes';
import { describe, expect, test } from 'vitest';
import { complete } from '../../src/main/cli/completion.ts';
import { createProgram } from '../../src/main/cli/program.ts';
import { launchdAgent, systemdUnit } from '../../src/main/cli/service-files.ts';
import { CLI, Device } from '../support/device.ts';
import { testSandbox } from '../support/test-sandbox.ts';

describe('completion', () => {
  test.each([
    [['st'], ['status', 'stop']],
    [['__'], []],
    [['service', 'in'], ['install']],
    [['log', '--f'], ['--follow']],
    [
      ['completion', ''],
      ['bash', 'fish', 'zsh'],
    ],
    [
      ['init', 'host', '--deletions', ''],
      ['keep', 'mirror'],
    ],
    [['init', '--folder', ''], []],
    [['config', 'set', 'sync.del'], ['sync.deletions']],
    [
      ['config', 'set', 'language', ''],
      ['en', 'ja', 'system'],
    ],
    [['config', 'set', 'sync.paused', 't'], ['true']],
    [['config', 'set', 'constructor', ''], []],
  ])('%j offers %j', async (words, offered) => {
    expect((await complete(createProgram(), words)).sort()).toEqual(offered);
  });

  test.each([
    [
      'bash',
      'eval "$(syncbox completion bash)"; COMP_WORDS=(syncbox service ""); COMP_CWORD=2; _syncbox; echo "${COMPREPLY[@]}"',
    ],
    ['fish', 'syncbox completion fish | source; complete -C "syncbox service "'],
  ])('works in %s', (shell, script) => {
    const device = new Device(testSandbox());
    const bin = device.sandbox.folder('bin');
    symlinkSync(CLI, join(bin, 'syncbox'));
    const env = { ...device.env, PATH: `${bin}:${process.env.PATH}` };
    const offered = execFileSync(shell, ['-c', script], { env, encoding: 'utf8' });
    expect(offered.trim().split(/\s+/).sort()).toEqual(['help', 'install', 'uninstall']);
  });
});

describe('service', () => {
  /** No user session of systemd runs in a test, so a script takes systemctl's place. */
  function withSystemctl(script) {
    const device = new Device(testSandbox());
    const bin = device.sandbox.folder('bin');
    writeFileSync(join(bin, 'systemctl'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    const service = (verb) => device.cli(['service', verb], { env: { PATH: bin } });
    return { device, service, unit: join(device.userHome, '.config/systemd/user/syncbox.service') };
  }

  test.skipIf(process.platform !== 'linux')(
    'installs a user unit whose command runs the engine, and removes it',
    async () => {
      const { device, service, unit } = withSystemctl('echo "$*" >> "$HOME/calls"');
      expect((await service('install')).code).toBe(0);
      const written = readFileSync(unit, 'utf8');
      expect(written).toContain(`"SYNCBOX_HOME=${device.home}"`);
      const [program, ...args] = /^ExecStart=(.*)/m
        .exec(written)![1]
        .match(/"[^"]*"/g)!
        .map((word) => JSON.parse(word));
      device.sandbox.spawn(program, args, { env: device.env });
      await expect.poll(async () => (await device.json('status')).state).not.toBe('stopped');

      expect((await service('uninstall')).code).toBe(0);
      expect(existsSync(unit)).toBe(false);
      expect(readFileSync(join(device.userHome, 'calls'), 'utf8').trim().split('\n')).toEqual([
        '--user daemon-reload',
        '--user enable --now syncbox.service',
        '--user disable --now syncbox.service',
      ]);
    },
  );

  test.skipIf(process.platform !== 'linux')('says why systemd would not start it', async () => {
    const { service } = withSystemctl('echo "Failed to connect to bus" >&2; exit 1');
    expect(await service('install')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Failed to connect to bus'),
    });
  });

  const odd = { command: ['/a b/$node', '100% "$x" <&>'], environment: { SYNCBOX_HOME: '/50%/$y' } };

  test('odd paths stay whole in the unit', () => {
    expect(systemdUnit(odd)).toContain(
      'ExecStart="/a b/$node" "100%% \\"$$x\\" <&>"\nEnvironment="SYNCBOX_HOME=/50%%/$y"',
    );
  });

  test('odd paths stay whole in the launchd agent', () => {
    const texts: string[] = [];
    const parser = new SaxesParser();
    parser.on('text', (words) => texts.push(words));
    parser.write(launchdAgent(odd)).close();
    expect(texts).toEqual(expect.arrayContaining([...odd.command, '/50%/$y']));
  });
});
