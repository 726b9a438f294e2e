import { join } from 'node:path';
import type { HarvestFormat } from '../../shared/harvest.ts';
import { FORMATS } from './formats/index.ts';

export const OWN_FOLDER = '.harvest';

export const KEY_FILES = {
  absent: 'absent.keys',
  wrongType: 'wrong-type.keys',
  unresolved: 'unresolved.keys',
} as const;

export const ownFile = (root: string, name: string): string => join(root, OWN_FOLDER, name);

/** Where a fresh reading runs, as a job of its own, while the old results stand. */
export const freshRoot = (root: string): string => ownFile(root, 'fresh');

export const finalName = (format: HarvestFormat): string => `final.${FORMATS[format].extension}`;

export const resultNames = (format: HarvestFormat): string[] => [finalName(format), ...Object.values(KEY_FILES)];

export const stepName = (format: HarvestFormat, round: number): string =>
  join('steps', `step${round}.${FORMATS[format].extension}`);
