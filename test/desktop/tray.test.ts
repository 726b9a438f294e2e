import { describe, expect, test, vi } from 'vitest';
import { autostartEntry } from '../../src/main/desktop/autostart-entry.ts';
import { reasonForSilence } from '../../src/main/desktop/notice-rules.ts';
import { trayIcon, trayMenu } from '../../src/main/desktop/tray-menu.ts';
import { verbatim } from '../../src/shared/text.ts';
import { formatAge, formatDuration } from '../../src/shared/time-words.ts';

const NOW = Date.parse('2027-03-01T12:00:00Z');
const sync = { state: 'idle', configured: true, pending: 0, conflicts: [], problems: [] };
const view = (changes = {}): any => ({ language: 'en', phase: 'running', sync, recent: [], muted: false, ...changes });

describe('the tray', () => {
  test.each([
    [{}, 'idle', 'Up to date'],
    [{ sync: { ...sync, state: 'syncing', pending: 12 } }, 'syncing', 'Syncing 12 files'],
    [{ sync: { ...sync, state: 'paused' } }, 'paused', 'Paused'],
    [{ sync: { ...sync, state: 'offline', retryAt: '2027-03-01T12:00:30Z' } }, 'offline', 'Offline, retrying in 30 s'],
    [{ sync: { ...sync, conflicts: [{}] } }, 'attention', '1 conflict to settle'],
    [{ sync: undefined, phase: 'starting' }, 'offline', 'Starting'],
    [{ sync: undefined, phase: 'stopped' }, 'offline', 'Not running'],
    [{ sync: undefined, phase: 'failed' }, 'attention', 'Stopped unexpectedly, restarting'],
  ])('%j has the icon %s and says "%s"', (changes, icon, line) => {
    expect(trayIcon(view(changes))).toBe(icon);
    expect(trayMenu(view(changes), {} as any, NOW)[0]).toMatchObject({ label: line, enabled: false });
  });

  test.each([
    ['R&D/Q&A.txt', '↓  Q&&A.txt  ·  5 min ago'],
    ['two\nlines\t.txt', '↓  two lines .txt  ·  5 min ago'],
    [`${'😀'.repeat(60)}.txt`, `↓  ${'😀'.repeat(33)}…${'😀'.repeat(10)}.txt  ·  5 min ago`],
  ])('the recent file %j stays one row of text, and a click reveals it', (path, label) => {
    const reveal = vi.fn();
    const recent = [{ path, direction: 'down', change: 'added', time: '2027-03-01T11:55:00Z' }];
    const item: any = trayMenu(view({ recent }), { reveal } as any, NOW)[2];
    expect(item.label).toBe(label);
    item.click();
    expect(reveal).toHaveBeenCalledWith(path);
  });
});

describe('notifications', () => {
  const notice = (level, body = 'body'): any => ({
    level,
    category: 'sync-arrived',
    title: verbatim('title'),
    body: verbatim(body),
  });
  const usual = { level: 'normal', muted: false, windowInUse: false } as const;

  test.each([
    ['all', ['problem', 'normal', 'verbose']],
    ['normal', ['problem', 'normal']],
    ['problems', ['problem']],
    ['none', []],
  ] as const)('the level %s shows %j', (level, shown) => {
    expect(
      ['problem', 'normal', 'verbose'].filter((kind) => !reasonForSilence(notice(kind), { ...usual, level })),
    ).toEqual(shown);
  });

  test.each([
    ['normal', { muted: true }, 'muted'],
    ['normal', { windowInUse: true }, 'in view'],
    ['normal', { windowInUse: true, level: 'all' }, undefined],
    ['problem', { windowInUse: true }, undefined],
    ['problem', { previous: { notice: notice('problem'), ageMs: 60_000 } }, 'repeat'],
    ['problem', { previous: { notice: notice('problem'), ageMs: 3_600_000 } }, undefined],
    ['problem', { previous: { notice: notice('problem', 'other'), ageMs: 0 } }, undefined],
  ])('a %s notice with %j is silent for: %s', (level, changes, reason) => {
    expect(reasonForSilence(notice(level), { ...usual, ...changes } as any)).toBe(reason);
  });
});

test('the autostart entry quotes a path as the Desktop Entry Specification asks', () => {
  const exec = autostartEntry(['/opt/my "100%" $app\\x'])
    .split('\n')
    .find((line) => line.startsWith('Exec='));
  expect(exec).toBe(String.raw`Exec="/opt/my \\"100%%\\" \\$app\\\\x" --hidden`);
});

test('durations and ages are rounded as people say them', () => {
  expect([-1, 59.4, 59.6, 3570, 3900].map((seconds) => formatDuration(seconds).en)).toEqual([
    '0 s',
    '59 s',
    '1 min',
    '1 h',
    '1 h 5 min',
  ]);
  expect([-5, 0.5, 59, 60].map((minutes) => formatAge(NOW - minutes * 60_000, NOW).ja)).toEqual([
    'たった今',
    'たった今',
    '59 分前',
    '1 時間前',
  ]);
});
