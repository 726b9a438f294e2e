import { accessSync, constants, existsSync, statfsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf } from '../../../shared/problem.ts';
import type { Settings } from '../../../shared/settings/index.ts';
import type { Text } from '../../../shared/text.ts';
import * as texts from '../../../shared/texts/recorder.ts';
import { recordingsFolder } from '../capture/destination.ts';
import { inputsOf, missingProgram } from '../capture/inputs.ts';
import type { Core } from '../core.ts';
import type { ReservationRow, SourceRow } from '../store.ts';
import { slotView } from '../views.ts';

export interface Obstacles {
  warnings: Text[];
  /** Pairing the channel with a stream would help. */
  needsStream: boolean;
}

/** Only looks: making the folder now could hide the place where a disk is to be mounted. */
function folderTrouble(settings: Settings): Text | undefined {
  const folder = recordingsFolder(settings);
  let nearest = folder;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  try {
    if (!statSync(nearest).isDirectory()) return texts.reasons.notAFolder(nearest);
    accessSync(nearest, constants.W_OK | constants.X_OK);
    const { bavail, bsize } = statfsSync(nearest);
    const least = settings['recorder.minFreeMB'] * 1e6;
    return bavail * bsize < least ? texts.reasons.diskFull(least) : undefined;
  } catch (error) {
    return texts.reasons.noFolder(messageOf(error));
  }
}

/** Returns a function that says what, as things stand, would spoil a reservation. It looks at each thing once. */
export function obstacleFinder(core: Core): (row: ReservationRow) => Obstacles {
  const byChannel = new Map<string, Obstacles>();
  let shared: { folder?: Text; sources: Map<number, SourceRow> } | undefined;
  const find = (row: ReservationRow): Obstacles => {
    shared ??= {
      folder: folderTrouble(core.context.settings.current),
      sources: new Map(core.store.sources().map((source) => [source.id, source])),
    };
    const [input] = inputsOf(core, row, shared.sources.get(row.source));
    const program = input && missingProgram(input);
    const warnings = [
      !shared.sources.has(row.source) && texts.reasons.sourceRemoved,
      !input && texts.reasons.noStream(row.channel.names[0]!),
      program && texts.reasons.noProgram(program),
      shared.folder,
    ];
    return { warnings: warnings.filter((one): one is Text => Boolean(one)), needsStream: !input && !row.event };
  };
  return (row) => {
    const key = `${row.source} ${row.channel.key}`;
    return byChannel.get(key) ?? byChannel.set(key, find(row)).get(key)!;
  };
}

/** What someone who has just booked these should know. */
export function warningsOf(core: Core, rows: ReservationRow[]): Text[] {
  const conflicts = rows.filter(({ state }) => state === 'conflict');
  const obstacles = rows.map(obstacleFinder(core)).flatMap(({ warnings }) => warnings);
  return [
    ...conflicts.map((row) => texts.conflictWarning(slotView(row), row.heldBy)),
    ...new Map(obstacles.map((one) => [one.en, one])).values(),
    ...(rows.length > 0 && !core.context.resident ? [texts.notRunningWarning] : []),
  ];
}
