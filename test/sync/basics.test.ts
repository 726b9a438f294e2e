import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { testSandbox } from '../support/test-sandbox.ts';
import { numbered, pair, Peer, ServerFolder, sync, today } from './support/peer.ts';
import { fingerprints } from './support/trees.ts';

describe('what travels', () => {
  it.each([
    ['with the commit', 0],
    ['through rsync', 40],
  ])('files, empty folders, modes and mtimes go both ways %s', async (_how, extra) => {
    const { a, b, server } = await pair();
    const allBytes = Buffer.from(Array.from({ length: 512 }, (_, index) => index % 256));
    for (const [name, content] of Object.entries({
      ...numbered(extra),
      'deep/er/bytes': allBytes,
      empty: '',
      'run.sh': '-n %s \\n',
    }))
      a.write(name, content, 86_400);
    a.write('private/secret', 's');
    fs.chmodSync(a.path('run.sh'), 0o755);
    fs.chmodSync(a.path('private/secret'), 0o600);
    fs.chmodSync(a.path('private'), 0o700);
    fs.mkdirSync(a.path('hollow/inside'), { recursive: true });
    b.write('from-b', 'b');
    await sync(a, b, a);
    expect(fs.readFileSync(b.path('deep/er/bytes'))).toEqual(allBytes);
    expect(a.read('from-b')).toBe('b');
    for (const other of [b, server]) {
      expect(fingerprints(other.folder)).toEqual(fingerprints(a.folder));
      expect(fs.statSync(other.path('private')).mode & 0o777).toBe(0o700);
    }
  });

  it('links travel as links, wherever they point', async () => {
    const { a, b, sandbox } = await pair({ 'd/f': 'f' });
    const outside = sandbox.folder('outside');
    for (const [name, target] of Object.entries({ dangling: 'nowhere\n', folder: 'd', out: outside }))
      fs.symlinkSync(target, a.path(name));
    await sync(a, b);
    a.rm('folder');
    fs.symlinkSync('d/f', a.path('folder'));
    a.rm('out');
    a.write('out', 'now a file');
    await sync(a, b);
    expect(b.contents).toEqual({ d: '/', 'd/f': 'f', dangling: '-> nowhere\n', folder: '-> d/f', out: 'now a file' });
    expect(fs.readdirSync(outside)).toEqual([]);
  });

  it('a chmod or a touch sends no content and makes no version', async () => {
    const { a, b, server } = await pair({ script: 'x', large: randomBytes(5_000_000) });
    const inodes = [server.inode('script'), b.inode('script'), server.inode('large')];
    fs.chmodSync(a.path('script'), 0o755);
    fs.utimesSync(b.path('large'), 1_000_000_000, 1_000_000_000);
    await sync(a, b, a);
    expect(fs.statSync(b.path('script')).mode & 0o777).toBe(0o755);
    expect(fs.statSync(a.path('large')).mtimeMs).toBe(1e12);
    expect([server.inode('script'), b.inode('script'), server.inode('large')]).toEqual(inodes);
    expect(server.history).toEqual([]);
  });

  it('an edit that keeps size and mtime syncs, from a device and from the server', async () => {
    const { a, b, server } = await pair({ one: 'aaaa', two: 'aaaa' });
    for (const [side, name] of [
      [a, 'one'],
      [server, 'two'],
    ] as const) {
      execFileSync('sh', [
        '-c',
        'cp -p "$0" "$1" && printf bbbb >"$0" && touch -r "$1" "$0"',
        side.path(name),
        join(a.home.root, 'times'),
      ]);
    }
    await sync(a, b);
    expect(b.files).toEqual({ one: 'bbbb', two: 'bbbb' });
  });

  it('a further cycle does nothing', async () => {
    const { a, b, server } = await pair(numbered(30));
    const commits = server.commits;
    for (const peer of [a, b]) expect(await peer.sync()).toEqual({ sent: 0, received: 0, left: [] });
    expect(server.commits).toBe(commits);
    expect(fs.readdirSync(join(server.store, 'staging'))).toEqual([]);
  });
});

describe('names', () => {
  const ODD = [
    '`id`',
    `it's "q"`,
    '$HOME $(id)',
    'two  spaces',
    '-rf',
    '#hash',
    ';semi',
    '[1]',
    'a*',
    'a1',
    'cr\rlf\n',
    'tab\t',
    'back\\slash',
    'pipe|.',
    '%s',
    '日本語',
    '\n/\n',
    'x'.repeat(255),
  ];

  it.each([
    ['one by one', 3],
    ['in a batch', ODD.length],
  ])('odd names arrive exactly %s, in roots with a space and an apostrophe', async (_how, atOnce) => {
    const sandbox = testSandbox();
    const server = new ServerFolder(sandbox.path("the server's", "box's $root"));
    const [a, b] = await Promise.all(['A', 'B'].map((name) => new Peer(sandbox, name, sandbox.path(`${name}'s box`))));
    for (const peer of [a, b]) await peer.init(server.folder);
    for (const version of ['one', 'two']) {
      for (let start = 0; start < ODD.length; start += atOnce) {
        for (const name of ODD.slice(start, start + atOnce))
          a.write(name, `${version} ${Buffer.from(name).toString('hex')}`);
        await sync(a);
      }
      await sync(b);
      expect(b.contents).toEqual(a.contents);
    }
    a.rm('a*');
    a.mv('cr\rlf\n', '-moved\n');
    await sync(a, b);
    expect(Object.keys(b.files)).toHaveLength(ODD.length - 1);
    for (const other of [b, server]) expect(other.contents).toEqual(a.contents);
    expect(await b.call('sync.history', { path: 'a*' })).toHaveLength(2);
  });

  it('a composed and a decomposed name are one file', async () => {
    const { a, b, server } = await pair();
    const [composed, decomposed] = ['が/café', 'が/café'.normalize('NFD')];
    a.write(composed, 'same');
    b.write(decomposed, 'same');
    await sync(a, b);
    b.write(decomposed, 'edited');
    await sync(b, a);
    a.write(composed, randomBytes(100_000).toString('hex'));
    await sync(a, b);
    expect(Object.keys(server.files)).toEqual([composed]);
    expect(b.files).toEqual({ [decomposed]: a.read(composed) });
    expect(await b.sync()).toEqual({ sent: 0, received: 0, left: [] });
  });

  it('both spellings in one folder are reported and left alone', async () => {
    const { a, server } = await pair({ é: 'first' });
    a.write('é'.normalize('NFD'), 'second');
    expect((await a.sync()).left.map(({ code }) => code)).toEqual(['spelled-twice']);
    expect(server.files).toEqual({ é: 'first' });
    expect(Object.values(a.files).sort()).toEqual(['first', 'second']);
  });

  it('a name that is not UTF-8 and a pipe are reported, and the rest syncs', async () => {
    const { a, server } = await pair();
    for (const [side, byte] of [
      [a, 0xff],
      [server, 0xfe],
    ] as const)
      fs.writeFileSync(Buffer.concat([Buffer.from(side.path(`bad${byte}`)), Buffer.from([byte])]), 'x');
    execFileSync('mkfifo', [a.path('pipe'), server.path('other-pipe')]);
    a.write('fine \uFFFD', 'fine');
    const { left } = await a.sync();
    expect(left.map(({ code }) => code).sort()).toEqual([
      'invalid-name',
      'invalid-name',
      'special-file',
      'special-file',
    ]);
    expect(server.read('fine \uFFFD')).toBe('fine');
    execFileSync('rm', ['-rf', a.folder, server.folder]);
  });

  it('a path past the limit is refused, and the rest syncs', async () => {
    const { a, server } = await pair();
    a.write(`${`${'d'.repeat(200)}/`.repeat(18)}f`, 'deep');
    a.write('fine', 'fine');
    expect((await a.sync()).left.map(({ code }) => code)).toEqual(['path-too-long']);
    expect(server.read('fine')).toBe('fine');
  });
});

describe('concurrent edits', () => {
  it.each([
    ['first', 10, 60, 'from A', 'B', 'from B'],
    ['second', 60, 10, 'from B', 'A', 'from A'],
  ])(
    'keep both everywhere; the newer, synced %s, keeps the name',
    async (_when, ageA, ageB, winner, loserDevice, loser) => {
      const { a, b, server } = await pair({ 'notes.txt': 'base' });
      a.write('notes.txt', 'from A', ageA);
      b.write('notes.txt', 'from B', ageB);
      await sync(a, b, a);
      const copy = `notes (conflict from ${loserDevice} ${today()}).txt`;
      for (const side of [a, b, server]) expect(side.files).toEqual({ 'notes.txt': winner, [copy]: loser });
      for (const peer of [a, b])
        expect((await peer.status()).conflicts).toMatchObject([{ path: 'notes.txt', copy, device: loserDevice }]);
    },
  );

  it('equal contents are no conflict', async () => {
    const { a, b } = await pair({ f: 'base' });
    a.write('f', 'same', 5);
    b.write('f', 'same', 50);
    await sync(a, b, a);
    expect(b.files).toEqual({ f: 'same' });
    expect(fingerprints(a.folder)).toEqual(fingerprints(b.folder));
  });

  it('copies of a 255-byte name fit, stay distinct, and still name their original', async () => {
    const name = `${'あ'.repeat(83)}xx.txt`;
    const { a, b } = await pair({ [name]: 'base' });
    for (const round of [1, 2]) {
      a.write(name, `A${round}`, 10);
      b.write(name, `B${round}`, 60);
      await sync(a, b, a);
    }
    expect(Object.values(a.files).sort()).toEqual(['A2', 'B1', 'B2']);
    expect((await a.status()).conflicts.map(({ path }) => path)).toEqual([name, name]);
  });

  it('the last edit wins although its clock is an hour behind', async () => {
    const { a, b } = await pair({ f: 'base' });
    a.write('f', 'from A');
    await sync(a, b);
    b.write('f', 'from B', 3600);
    await sync(b, a);
    expect(a.files).toEqual({ f: 'from B' });
  });

  it.each([
    ['A', 'mine', { 'f.txt': 'from A' }],
    ['A', 'theirs', { 'f.txt': 'from B' }],
    ['B', 'mine', { 'f.txt': 'from B' }],
    ['B', 'theirs', { 'f.txt': 'from A' }],
    ['B', 'both', { 'f.txt': 'from A', [`f (B ${today()}).txt`]: 'from B' }],
  ] as const)('%s settles by keeping %s', async (who, keep, expected) => {
    const { a, b, server } = await pair({ 'f.txt': 'base' }, 'keep');
    a.write('f.txt', 'from A', 10);
    b.write('f.txt', 'from B', 60);
    await sync(a, b, a);
    await { A: a, B: b }[who].call('sync.settle', { copy: 'f.txt', keep });
    await sync(a, b);
    for (const side of [a, b, server]) expect(side.files).toEqual(expected);
    expect([...Object.values(expected), ...server.history]).toEqual(expect.arrayContaining(['from A', 'from B']));
    expect((await a.status()).conflicts).toEqual([]);
  });

  it('cycles that start together, 20 times, bring every folder everywhere', async () => {
    const { a, b } = await pair();
    for (let round = 0; round < 20; round++) {
      for (const peer of [a, b]) peer.write(`shared${round}/${peer.name}/f`, peer.name);
      await Promise.all([sync(a), sync(b)]);
    }
    await sync(a, b);
    expect(Object.keys(a.files)).toHaveLength(40);
    expect(b.contents).toEqual(a.contents);
  });
});

describe('ignoring', () => {
  it('leaves out litter by default, but not names that only look like it', async () => {
    const litter = [
      '.DS_Store',
      '.f.swp',
      'f~',
      '~$f.docx',
      '.~lock.f.odt#',
      'f.crdownload',
      'f.part',
      '.git/refs/heads/main.lock',
      '.big.iso.Ab3xYz',
    ];
    const wanted = ['.env.backup', '.git/HEAD', 'yarn.lock'];
    const { b } = await pair(Object.fromEntries([...litter, ...wanted].map((name) => [name, 'x'])));
    expect(Object.keys(b.files)).toEqual(wanted);
  });

  it.each([
    ['plain', '*.log\nbuild/\n!keep.log\n!*.part\n'],
    ['with CR alone', '*.log\rbuild/\r!keep.log\r!*.part\r'],
    ['with a BOM, CRLF and blank lines', '\uFEFF*.log\r\n\r\nbuild/ \r\n!keep.log\r\n!*.part'],
  ])('follows a .syncboxignore that is %s', async (_form, patterns) => {
    const { server } = await pair({
      '.syncboxignore': patterns,
      'a.log': 'x',
      'keep.log': 'x',
      'src/build/o': 'x',
      'docs/build': 'x',
      'f.part': 'x',
    });
    expect(Object.keys(server.files)).toEqual(['.syncboxignore', 'docs/build', 'f.part', 'keep.log']);
  });

  it.each(['Icon[\r]\n', 'Icon\r\r\n'])('takes the CR in %j for part of a name', async (patterns) => {
    const { server } = await pair({ '.syncboxignore': patterns, 'Icon\r': 'x', Icon: 'x' });
    expect(Object.keys(server.files)).toEqual(['.syncboxignore', 'Icon']);
  });

  it('halts on an ignore file in another encoding, and sends nothing', async () => {
    const { a, server } = await pair();
    a.write('.syncboxignore', Buffer.from('\uFEFFsecret\n', 'utf16le'));
    a.write('secret', 'x');
    await expect(a.sync()).rejects.toThrow(/not UTF-8/);
    expect(server.files).toEqual({});
  });

  it("a joining device takes the server's rules before it sends anything", async () => {
    const { server, sandbox } = await pair({ '.syncboxignore': 'secret\n' });
    const c = new Peer(sandbox, 'C');
    c.write('secret', 'x', 60);
    c.write('public', 'x', 60);
    await sync(await c.init(server.folder));
    expect(Object.keys(server.files)).toEqual(['.syncboxignore', 'public']);
  });

  it('a newly ignored or excluded file is not a deleted one', async () => {
    const { a, b, server } = await pair({ 'a.log': 'log', 'Videos/v': 'video', other: 'x' });
    a.write('.syncboxignore', '*.log');
    await a.set('sync.exclude', 'Videos/');
    await sync(a);
    a.rm('a.log');
    a.rm('Videos');
    b.write('Videos/new', 'new');
    await sync(a, b, a);
    expect(server.files).toMatchObject({ 'a.log': 'log', 'Videos/v': 'video', 'Videos/new': 'new' });
    expect(a.has('Videos')).toBe(false);
    expect(await a.call('sync.browse', { path: '' })).toContainEqual({ path: 'Videos', isFolder: true, size: 0 });
    await a.set('sync.exclude', []);
    await sync(a);
    expect(a.files).toMatchObject({ 'Videos/v': 'video', 'Videos/new': 'new' });
  });
});
