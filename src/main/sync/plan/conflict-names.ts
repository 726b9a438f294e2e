import { extname } from 'node:path/posix';
import { isRef } from './repositories.ts';
import type { Item } from './tree.ts';

export const MAX_NAME_BYTES = 255;
const LABEL = / \(conflict from ([^()]+) (\d{4}-\d\d-\d\d(?: \d+)?)\)(?=(?:\.[^.]*)?$)/;
/** The form that git allows in the name of a branch. */
const REF_LABEL = /\.conflict-(.+)-(\d{4}-\d\d-\d\d(?:-\d+)?)$/;

function split(name: string): [stem: string, extension: string] {
  const extension = extname(name).length <= 16 ? extname(name) : '';
  return [name.slice(0, name.length - extension.length), extension];
}

function inRefName(words: string): string {
  return words.replace(/[^\p{L}\p{N}_]+/gu, '-');
}

/** A name for a sibling of `item` that is free on both sides and fits the disk. */
export function labelledName(item: Item, name: string, label: string): string {
  const forGit = isRef(item);
  const [stem, extension] = forGit ? [name, ''] : split(name);
  for (let number = 1; ; number++) {
    const words = `${label}${number > 1 ? ` ${number}` : ''}`;
    const suffix = forGit ? `.${inRefName(words.replace('conflict from', 'conflict'))}` : ` (${words})${extension}`;
    const { read } = new TextEncoder().encodeInto(stem, new Uint8Array(MAX_NAME_BYTES - Buffer.byteLength(suffix)));
    const candidate = stem.slice(0, read) + suffix;
    if (!item.parent?.children?.has(candidate)) return candidate;
  }
}

export function conflictName(item: Item, device: string, when: Date): string {
  const day = new Date(when.getTime() - when.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  return labelledName(item, item.name, `conflict from ${device} ${day}`);
}

function isConflictName(name: string): boolean {
  return name.includes(' (conflict from ') && LABEL.test(name);
}

export function isConflictCopy(item: Item): boolean {
  return isConflictName(item.name) || (item.name.includes('.conflict-') && REF_LABEL.test(item.name) && isRef(item));
}

/** Whether the device that a conflict copy names is this one. */
export function namesDevice(copy: Item, device: string): boolean {
  const named = readConflictName(copy)?.device;
  return named === device || (isRef(copy) && named === inRefName(device));
}

/** What a conflict copy's name says. A conflict is open for as long as such a copy exists. */
export function readConflictName(copy: Item): { original: string; device: string; day: string } | undefined {
  const found = LABEL.exec(copy.name) ?? (isRef(copy) ? REF_LABEL.exec(copy.name) : null);
  if (!found) return undefined;
  const [label, device = '', day = ''] = found;
  const [stem, extension] = [copy.name.slice(0, found.index), copy.name.slice(found.index + label.length)];
  const mayBeShortened =
    Buffer.byteLength(copy.name) > MAX_NAME_BYTES - 4 && !copy.parent?.children?.has(stem + extension);
  const fits = (name: string): boolean => name.startsWith(stem) && name.endsWith(extension) && !isConflictName(name);
  const longer = mayBeShortened ? [...(copy.parent?.children?.keys() ?? [])].filter(fits) : [];
  return { original: (longer.length === 1 && longer[0]) || stem + extension, device, day };
}

/** A device's name ends up in file names, so it is kept short and plain. */
export function tidyDeviceName(name: string): string {
  return [
    ...name
      .normalize('NFC')
      .replace(/[\p{C}/\\:*?"<>|()]+/gu, '-')
      .trim(),
  ]
    .slice(0, 32)
    .join('')
    .trim();
}
