import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { splitCommand } from '../../../shared/settings/recorder-command.ts';
import { type Text, verbatim } from '../../../shared/text.ts';
import * as logged from '../../../shared/texts/recorder-log.ts';
import * as texts from '../../../shared/texts/recorder.ts';
import type { Core } from '../core.ts';
import { slotOf } from '../schedule/replan.ts';
import type { ReservationRow } from '../store.ts';
import { fillCommand, programEnvironment, programmeValues } from './command.ts';
import { fileNameOf, moveInto, syncedDestination } from './destination.ts';
import { joinParts, type Part, sealParts } from './parts.ts';
import { keepLast } from './recorded-files.ts';
import { judge } from './verdict.ts';

const MAX_LINES_LOGGED = 50;

function runAfterCommand({ context, notify }: Core, row: ReservationRow): void {
  const words = splitCommand(context.settings.current['recorder.afterCommand'])!;
  if (words.length === 0) return;
  const [program, ...args] = fillCommand(words, { ...programmeValues(row), file: row.file!, state: row.state });
  const child = spawn(program!, args, {
    stdio: ['ignore', 'ignore', 'pipe'],
    env: programEnvironment(),
    detached: true,
  });
  let lines = 0;
  createInterface(child.stderr).on('line', (line) => {
    if (lines++ < MAX_LINES_LOGGED) context.log.info(`${program}: ${line.slice(0, 500)}`);
  });
  const fail = (cause: Text): void => {
    context.log.warn(logged.afterCommandFailed(cause));
    notify('problem', `after-${row.id}`, texts.afterCommandFailed, cause);
  };
  child.on('error', () => fail(texts.reasons.noProgram(program!)));
  child.on('exit', (code, signal) => code === 0 || fail(texts.reasons.exited(program!, code ?? signal!, '')));
  // A long encode must not keep the engine from ending.
  child.unref();
  (child.stderr as unknown as { unref(): void }).unref();
}

/** Into the synced folder if that is wanted and works, or else beside where it grew. */
async function place(core: Core, row: ReservationRow, parts: Part[]): Promise<{ file: string; remark?: Text }> {
  const { store, context } = core;
  if (row.file && existsSync(row.file)) return { file: row.file }; // Moved just before a crash.
  const whole = await joinParts(parts);
  const name = fileNameOf(row.title, slotOf(row).start);
  const intend = (file: string): void => void store.update('reservations', row.id, { file });
  const synced = syncedDestination(context.settings.current);
  try {
    if (synced) return { file: await moveInto(whole, synced, name, intend) };
  } catch (error) {
    context.log.warn(logged.cannotMove(row.title, synced!, error));
  }
  const remark = context.settings.current['recorder.saveToSyncedFolder'] ? texts.reasons.notSynced : undefined;
  return { file: await moveInto(whole, dirname(row.parts!), name, intend), remark };
}

/** Judges a recording that is over, moves it to its place and says so. After a crash it can be run again. */
export async function deliver(core: Core, id: number): Promise<void> {
  const { store, context } = core;
  let row = store.get('reservations', id)!;
  const parts = await sealParts(row.parts!);
  const { start, stop } = slotOf(row);
  const verdict = row.verdict ?? judge(parts, start, stop, row.failure);
  row = store.update('reservations', id, { verdict });
  const placed = parts.length > 0 || row.file ? await place(core, row, parts) : undefined;
  await rm(row.parts!, { recursive: true, force: true });
  const cancelled = store.get('reservations', id)!.state === 'cancelled';
  const outcome = cancelled ? {} : { state: verdict.state, reason: verdict.reason ?? placed?.remark };
  row = store.update('reservations', id, { ...outcome, file: placed?.file, parts: undefined, verdict: undefined });
  context.log[cancelled || row.state === 'recorded' ? 'info' : 'warn'](
    logged.finished(row.title, row.state, row.reason, row.file),
  );
  if (cancelled) return;
  const level = verdict.state === 'recorded' && !placed?.remark ? 'normal' : 'problem';
  const title = texts.outcomeTitle(verdict.state, row.title);
  core.notify(level, `recording-${id}`, title, row.reason ?? verbatim(row.file!), row.file);
  if (row.file) runAfterCommand(core, row);
  if (row.file && row.rule) keepLast(core, row.rule);
}
