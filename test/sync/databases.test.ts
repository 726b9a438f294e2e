import { DatabaseSync } from '@photostructure/sqlite';
import * as fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { type Computer, computers, MODES, syncAll } from './support/computers.ts';

function open(computer: Computer, journal = 'wal', name = 'books.db') {
  const database = new DatabaseSync(computer.path(name));
  database.exec(`PRAGMA journal_mode = ${journal}; PRAGMA cache_size = 5; CREATE TABLE IF NOT EXISTS book (title)`);
  const add = (rows: number) =>
    database.exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${rows})
      INSERT INTO book SELECT hex(randomblob(100)) FROM n`);
  return { database, add };
}

function addAndClose(computer: Computer, rows: number) {
  const { database, add } = open(computer);
  add(rows);
  database.close();
}

/** Reads a copy, with whatever journals lie beside it. */
function rowsIn(computer: Computer, name = 'books.db') {
  const copy = `${fs.mkdtempSync(computer.sandbox.path('look'))}/db`;
  for (const suffix of ['', '-wal', '-journal'])
    if (fs.existsSync(computer.path(name + suffix))) fs.copyFileSync(computer.path(name + suffix), copy + suffix);
  const database = new DatabaseSync(copy);
  expect(database.prepare('PRAGMA integrity_check').get().integrity_check).toBe('ok');
  const { rows } = database.prepare('SELECT count(*) AS rows FROM book').get();
  database.close();
  return rows;
}

describe.each(MODES)('an SQLite database (%s)', (mode) => {
  it('arrives with what its log holds, and never with the log', async () => {
    const { a, b, server } = await computers({}, mode);
    const { database, add } = open(a);
    add(500);
    await syncAll(a, b);
    expect([Object.keys(server.files), rowsIn(b)]).toEqual([['books.db'], 500]);
    add(100);
    database.close();
    await syncAll(a, b);
    expect([Object.keys(b.files), rowsIn(b)]).toEqual([['books.db'], 600]);
    expect((await a.json('status')).conflicts).toEqual([]);
  });
});

it('in the middle of a transaction, only what was committed arrives, whatever the database is called', async () => {
  const { a, b } = await computers({ travel: 'x', 'travel-journal': 'a diary' });
  const { database, add } = open(a, 'delete', 'History');
  add(10);
  database.exec('BEGIN');
  add(2000);
  await syncAll(a, b);
  expect([Object.keys(b.files), rowsIn(b, 'History')]).toEqual([['History', 'travel', 'travel-journal'], 10]);
  expect(await a.json('ignored')).toMatchObject([{ path: 'History-journal' }]);
  database.exec('COMMIT');
  database.close();
  await syncAll(a, b);
  expect(rowsIn(b, 'History')).toBe(2010);
});

it.each(['', '*-wal\n*-shm'])(
  'one that is open here is not replaced until it is closed, ignoring %j',
  async (patterns) => {
    const { a, b } = await computers({ '.syncboxignore': patterns });
    addAndClose(a, 10);
    await syncAll(a, b);
    const { database } = open(b);
    addAndClose(a, 10);
    await syncAll(a);
    expect(await b.cli(['sync'])).toMatchObject({ code: 3, stderr: expect.stringContaining('is open in a program') });
    expect(rowsIn(b)).toBe(10);
    database.close();
    await syncAll(b);
    expect(rowsIn(b)).toBe(20);
    const again = open(b);
    again.add(10);
    await syncAll(b, a);
    again.database.close();
    expect(rowsIn(a)).toBe(30);
  },
);

it('in a conflict, the log that a crash left goes with its own version', async () => {
  const { a, b } = await computers();
  addAndClose(a, 10);
  await syncAll(a, b);
  const { database, add } = open(b);
  add(5);
  const crashed = ['books.db', 'books.db-wal'].map((name) => [name, fs.readFileSync(b.path(name))] as const);
  database.close();
  for (const [name, content] of crashed) b.write(name, content);
  addAndClose(a, 100);
  await syncAll(a, b, a);
  for (const computer of [a, b]) {
    const names = Object.keys(computer.files).filter((name) => name.endsWith('.db'));
    expect(names.map((name) => rowsIn(computer, name))).toEqual([15, 110]);
  }
});

it('one that is in use on the server is left alone there', async () => {
  const { a, server } = await computers();
  addAndClose(a, 10);
  await syncAll(a);
  const onServer = new DatabaseSync(server.path('books.db'));
  onServer.exec("INSERT INTO book VALUES ('from the server')");
  addAndClose(a, 5);
  expect(await a.cli(['sync'])).toMatchObject({ code: 3, stderr: expect.stringContaining('books.db-wal') });
  onServer.close();
  await syncAll(a);
  expect(
    Object.keys(a.files)
      .map((name) => rowsIn(a, name))
      .sort(),
  ).toEqual([11, 15]);
});

it('a running engine sends one that stays open', async () => {
  const { a, b } = await computers();
  await Promise.all([a.run(), b.run()]);
  const { database, add } = open(a);
  for (const rows of [10, 20]) {
    add(10);
    await expect.poll(() => rowsIn(b)).toBe(rows);
  }
  await a.idle();
  database.close();
});
