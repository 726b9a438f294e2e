import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { expect, it } from 'vitest';
import { Sshd } from '../support/sshd.ts';
import { testSandbox } from '../support/test-sandbox.ts';
import { Computer, computers, syncAll } from './support/computers.ts';
import { before, shims } from './support/shims.ts';

/** Has a computer's rsync run `script` first, in which "$@" can be changed. */
function changeRsync(computer: Computer, script: string) {
  computer.env.PATH = `${shims(computer.sandbox, ['rsync'], script)}:${process.env.PATH}`;
}

const eachArgument = (body: string) => `for word; do shift; ${body}; set -- "$@" "$word"; last=$word; done`;

it("with an rsync like macOS's, which hands over a non-blocking socket and knows no dangling links", async () => {
  const { a, b, sandbox } = await computers();
  const unblock = sandbox.path('unblock.pl');
  fs.writeFileSync(unblock, 'use Fcntl; fcntl(STDIN, F_SETFL, O_NONBLOCK); exec @ARGV;');
  const script = eachArgument(`[ "$last" = --rsh ] && word="perl ${unblock} $word"; [ "$word" = --links ] && continue`);
  for (const computer of [a, b]) changeRsync(computer, script);
  a.write('photo', randomBytes(3_000_000));
  for (const [index, target] of ['nowhere', '-n', 'line\n'].entries()) fs.symlinkSync(target, a.path(`link${index}`));
  await syncAll(a);
  fs.writeFileSync(sandbox.path('server/.syncbox/store/SYNCBOX/journal'), '');
  await syncAll(b);
  expect(b.files).toEqual(a.files);
});

it('a transfer that falls silent is given up, although rsync ignores its timeout', async () => {
  const { a, server, sandbox } = await computers();
  const fuse = sandbox.path('fuse');
  fs.writeFileSync(fuse, '');
  changeRsync(a, `[ "$1" != --version ] && rm ${fuse} 2>/dev/null && exec sleep 600`);
  a.write('f', randomBytes(200_000));
  await a.start();
  await expect.poll(() => server.has('f'), { timeout: 70_000, interval: 250 }).toBe(true);
}, 90_000);

it('with a server whose inode numbers need 64 bits', async () => {
  const sandbox = testSandbox();
  const wide = eachArgument(`case $word in *%i*) word=\${word%%\\%i*}18000000001%i\${word#*\\%i} ;; esac`);
  const sshd = await new Sshd(sandbox).start(before(shims(sandbox, ['stat'], wide)));
  const [a, b] = ['A', 'B'].map((name) => new Computer(sandbox, name));
  for (const computer of [a, b]) await computer.init(sshd.initArgs(), '--deletions', 'keep');
  for (const name of ['f', 'g']) a.write(name, name);
  await syncAll(a, b);
  for (const name of ['f', 'g']) a.mv(name, `${name}2`);
  await syncAll(a, b);
  expect(b.files).toEqual({ f2: 'f', g2: 'g' });
  expect(fs.readFileSync(`${sshd.home}/.syncbox/store/SYNCBOX/journal`, 'utf8')).toContain('//|18000000001');
});

it.each([
  ['rsync', '[ "$1" = --version ] || { echo "rsync service is not running" >&2; exit 1; }', /service is not running/],
  ['awk', 'exit 127', /failed at awk/],
])('init and doctor find a server whose %s does not work', async (program, script, message) => {
  const sandbox = testSandbox();
  const fuse = sandbox.path('fuse');
  const sshd = await new Sshd(sandbox).start(before(shims(sandbox, [program], `[ ! -f ${fuse} ] || { ${script}; }`)));
  const a = new Computer(sandbox);
  fs.writeFileSync(fuse, '');
  await expect(a.init(sshd.initArgs())).rejects.toThrow(message);
  expect(fs.readdirSync(sshd.home)).toEqual(['.ssh']);
  fs.rmSync(fuse);
  await a.init(sshd.initArgs());
  fs.writeFileSync(fuse, '');
  expect(await a.cli(['doctor'])).toMatchObject({ code: 1, stdout: expect.stringMatching(message) });
});
