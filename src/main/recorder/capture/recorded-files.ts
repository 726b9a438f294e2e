import { existsSync, rmSync } from 'node:fs';
import { messageOf, ProblemError, problemOf } from '../../../shared/problem.ts';
import * as texts from '../../../shared/texts/recorder-files.ts';
import * as logged from '../../../shared/texts/recorder-log.ts';
import { noSuchReservation } from '../../../shared/texts/recorder.ts';
import type { Core } from '../core.ts';
import type { ReservationRow } from '../store.ts';
import { HOUR } from '../time.ts';

type Recorded = ReservationRow & { file: string };

/** A file is named before it is in place. */
export function isRecorded(row: ReservationRow): row is Recorded {
  return Boolean(row.file) && !row.parts;
}

function recorded({ store }: Core, id: number): Recorded {
  const row = store.get('reservations', id);
  if (!row) throw new ProblemError(noSuchReservation(id));
  if (!isRecorded(row)) throw new ProblemError(texts.noRecording(row.title));
  return row;
}

export function fileOfRecording(core: Core, id: number): string {
  const { file } = recorded(core, id);
  if (!existsSync(file)) throw new ProblemError(texts.recordingGone(file));
  return file;
}

/** The reservation stays, so that no rule records the episode again. */
export function deleteRecording(core: Core, id: number, reason = texts.deleted): ReservationRow {
  const { file, title } = recorded(core, id);
  try {
    rmSync(file, { force: true });
  } catch (error) {
    throw new ProblemError(texts.cannotDelete(file, messageOf(error)));
  }
  core.context.log.info(logged.about(title, reason));
  core.changed('reservations');
  return core.store.update('reservations', id, { file: undefined, deleted: true, reason });
}

/** Latest first, with the pieces of a split programme together. */
function programmesOf(rows: Recorded[]): Recorded[][] {
  const programmes: Recorded[][] = [];
  for (const row of rows) {
    const later = programmes.at(-1)?.at(-1);
    const joins =
      row.piece && later?.piece && later.piece.index > row.piece.index && later.channel.key === row.channel.key;
    if (joins && later.start - row.stop <= HOUR) programmes.at(-1)!.push(row);
    else programmes.push([row]);
  }
  return programmes;
}

/** Deletes what a rule recorded before its last few. A whole recording gives way only to whole ones. */
export function keepLast(core: Core, ruleId: number): void {
  const { store, context } = core;
  const keep = store.get('rules', ruleId)?.keep;
  if (!keep) return;
  const rows = store.finished(-1).filter((row) => row.rule === ruleId && row.state !== 'cancelled');
  const programmes = programmesOf(rows.filter(isRecorded).filter(({ file }) => existsSync(file)));
  const isWhole = (pieces: Recorded[]): boolean =>
    pieces.length === (pieces[0]!.piece?.count ?? 1) && pieces.every(({ state }) => state === 'recorded');
  const kept = new Set([...programmes.slice(0, keep), ...programmes.filter(isWhole).slice(0, keep)]);
  for (const { id, title } of programmes.filter((pieces) => !kept.has(pieces)).flat()) {
    try {
      deleteRecording(core, id, texts.deletedByRule(keep));
    } catch (error) {
      context.log.warn(logged.about(title, problemOf(error).title));
    }
  }
}
