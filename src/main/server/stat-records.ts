import { isUtf8 } from 'node:buffer';
import { constants } from 'node:fs';

export type Kind = 'file' | 'folder' | 'link' | 'special';

/** What the server's `stat` says of one name. */
export interface StatRecord {
  /** As the server spells it, without the leading `./`. Not yet checked in any way. */
  path: string;
  validName: boolean;
  kind: Kind;
  inode: number;
  mode: number;
  size: number;
  mtime: number;
  ctime: number;
  /** The fields exactly as printed; a commit compares them again under the lock. */
  stamp: string;
  /** The file system's number, in listings only. */
  device: string;
}

export function kindOf(mode: number): Kind {
  const type = mode & constants.S_IFMT;
  if (type === constants.S_IFREG) return 'file';
  if (type === constants.S_IFDIR) return 'folder';
  return type === constants.S_IFLNK ? 'link' : 'special';
}

/** Seconds with a fraction, or BusyBox's `2027-01-01 10:40:56.515197881 +0000`. */
function milliseconds(time: string): number {
  if (!time.includes(' ')) return Number(time) * 1000;
  return Date.parse(`${time.slice(0, 10)}T${time.slice(11, 19)}Z`) + Number(time.slice(19, -6)) * 1000;
}

/** Some file systems number their files with 64 bits, of which a number holds 53. */
function inodeOf(digits: string): number {
  return /^\d{16,}$/.test(digits) ? Number(BigInt.asUintN(53, BigInt(digits))) : Number(digits);
}

/** The pieces of an output whose records each start with `//` and end with a newline, without either. */
export function* splitRecords(output: Buffer): Generator<Buffer> {
  for (let start = output.indexOf('//'); start >= 0;) {
    const next = output.indexOf('\n//', start);
    yield output.subarray(start + 2, next < 0 ? -1 : next);
    start = next < 0 ? -1 : next + 1;
  }
}

export function relativePath(name: string): string {
  return name === '.' ? '' : name.replace(/^\.\//, '');
}

/** What `describe` prints for a name that still has this stamp. */
export function asDescribed(stamp: string | undefined, path: string): string {
  return `//|${stamp}|./${path}\n`;
}

export function parseStatRecord(record: Buffer): StatRecord | undefined {
  const stampStart = record.indexOf(0x7c) + 1;
  let nameStart = stampStart;
  for (let field = 0; field < 5 && nameStart > 0; field++) nameStart = record.indexOf(0x7c, nameStart) + 1;
  if (nameStart === 0) return undefined;
  const stamp = record.toString('latin1', stampStart, nameStart - 1);
  const [inode = '', hexMode = '', size = '', mtime = '', ctime = ''] = stamp.split('|');
  const mode = parseInt(hexMode, 16);
  const path = relativePath(record.toString('utf8', nameStart));
  const parsed = {
    path,
    validName: !path.includes('\uFFFD') || isUtf8(record.subarray(record.lastIndexOf(0x2f) + 1)),
    kind: kindOf(mode),
    inode: inodeOf(inode),
    mode: mode & 0o777,
    size: Number(size),
    mtime: milliseconds(mtime),
    ctime: milliseconds(ctime),
    stamp,
    device: record.toString('latin1', 0, stampStart - 1),
  };
  return Number.isNaN(parsed.inode + mode + parsed.size + parsed.mtime) ? undefined : parsed;
}

export function parseStatRecords(output: Buffer): StatRecord[] {
  return [...splitRecords(output)].flatMap((record) => parseStatRecord(record) ?? []);
}
