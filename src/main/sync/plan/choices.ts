import { IgnoreRules, linesOf } from './ignore-rules.ts';
import { type Entry, isAtOrBelow, type Side } from './tree.ts';

const PLACES_PER_PATTERN = 8;

type Identity = Pick<Entry, 'inode' | 'born' | 'mtime' | 'name'>;

/** What is remembered so that choices can follow renames. */
export interface ChoiceNotes {
  /** What each left-out folder is on each side. */
  identities: Record<string, Partial<Record<Side, Identity>>>;
  /** Copies of left-out folders that lie elsewhere here than on the server, as they do until a rename is repeated. */
  strays: { path: string; leftOut: string; movedOn: Side }[];
  /** For a line of the ignore file that names a folder, the same line under the folder's later names. */
  patterns: [line: string, followers: string[]][];
}

export interface LeftOutSetting {
  get(): readonly string[];
  set(folders: string[]): void;
}

const asPattern = (path: string): string => path.replace(/[\\*?[\]]/g, '\\$&');

function moved(path: string, from: string, to: string): string {
  return isAtOrBelow(path, from) ? to + path.slice(from.length) : path;
}

/** What the user chose not to sync here. A choice is made by path, but is meant for the folder, wherever that goes. */
export class Choices {
  rules!: IgnoreRules;
  /** Counts the changes of `rules`. */
  revision = 0;
  private key?: string;

  constructor(
    readonly notes: ChoiceNotes,
    private readonly leftOut: LeftOutSetting,
    private ignoreFile: string,
  ) {
    this.refresh();
  }

  /** Takes up the setting and, if given, the ignore file's new text. */
  refresh(ignoreFile = this.ignoreFile): void {
    const { notes } = this;
    const [leftOut, lines] = [this.leftOut.get(), linesOf((this.ignoreFile = ignoreFile))];
    notes.strays = notes.strays.filter((stray) => leftOut.includes(stray.leftOut) && stray.path !== stray.leftOut);
    notes.patterns = notes.patterns.filter(([line]) => lines.includes(line));
    notes.identities = Object.fromEntries(Object.entries(notes.identities).filter(([path]) => leftOut.includes(path)));
    const followers = new Map(notes.patterns);
    const patterns = lines.flatMap((line) => [line, ...(followers.get(line) ?? [])]).join('\n');
    const folders = [...leftOut, ...notes.strays.map(({ path }) => path)];
    const key = JSON.stringify([patterns, folders]);
    if (key === this.key) return;
    [this.key, this.rules] = [key, new IgnoreRules(patterns && `${patterns}\n`, folders)];
    this.revision++;
  }

  /** Told of every folder that either side shows, to recognise a left-out one under a new path. */
  seeFolder(side: Side, path: string, { inode, born, mtime, name }: Entry): void {
    const { identities, strays } = this.notes;
    const leftOut = this.leftOut.get();
    if (leftOut.length === 0) return;
    const known = leftOut.find((folder) => {
      const was = Object.hasOwn(identities, folder) ? identities[folder]?.[side] : undefined;
      // Inodes are reused, so more than the number must agree.
      return was?.inode === inode && (was.born ? was.born === born : was.name === name || was.mtime === mtime);
    });
    const folder = known ?? (leftOut.includes(path) ? path : undefined);
    if (folder === undefined) return;
    identities[folder] = { ...identities[folder], [side]: { inode, born, mtime, name } };
    const stray = strays.find((each) => each.leftOut === folder);
    if (side === 'server') return folder === path ? undefined : this.followMove(folder, path);
    if ((stray?.path ?? folder) === path) return;
    this.notes.strays = [...strays.filter((each) => each !== stray), { path, leftOut: folder, movedOn: 'local' }];
    this.refresh();
  }

  /** Something was renamed on the server. */
  followMove(from: string, to: string): void {
    const { notes } = this;
    const before = this.leftOut.get();
    const carried = before.filter((folder) => isAtOrBelow(folder, from));
    for (const folder of carried) {
      const [now, stray] = [moved(folder, from, to), notes.strays.find(({ leftOut }) => leftOut === folder)];
      const identity = (notes.identities[now] = notes.identities[folder] ?? {});
      if (stray) stray.leftOut = now;
      else if (identity.local) notes.strays.push({ path: folder, leftOut: now, movedOn: 'server' });
    }
    if (carried.length > 0) this.leftOut.set(before.map((folder) => moved(folder, from, to)));
    if (this.followInPatterns(from, to) || carried.length > 0) this.refresh();
  }

  /** Something was removed on the server. Its inode may now go to another folder. */
  followRemoval(path: string): void {
    if (Object.hasOwn(this.notes.identities, path)) delete this.notes.identities[path]?.server;
  }

  /** Forgets strays that are no longer on the disk. */
  dropStrays(isGone: (path: string) => boolean): void {
    const staying = this.notes.strays.filter(({ path }) => !isGone(path));
    if (staying.length === this.notes.strays.length) return;
    this.notes.strays = staying;
    this.refresh();
  }

  private followInPatterns(from: string, to: string): boolean {
    const prefix = `${asPattern(from)}/`;
    if (!this.rules.patterns.includes(prefix)) return false;
    const followers = new Map(this.notes.patterns);
    for (const line of linesOf(this.ignoreFile)) {
      const earlier = followers.get(line) ?? [];
      const later = [line, ...earlier].flatMap((each) => {
        const [, negation, anchored = ''] = /^(!?)\/?(.*)$/s.exec(each) ?? [];
        const rest = anchored.startsWith(prefix) ? anchored.slice(prefix.length) : '';
        return rest.trim() ? `${negation}/${asPattern(to)}/${rest}` : [];
      });
      if (later.length > 0) followers.set(line, [...new Set([...earlier, ...later])].slice(-PLACES_PER_PATTERN));
    }
    this.notes.patterns = [...followers];
    return true;
  }
}
