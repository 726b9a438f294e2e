import { childPath } from '../plan/tree.ts';
import type { Recorded } from '../remote/changes.ts';

/** How a file lost the content that it had at the start. */
export interface Ending {
  /** The name that it had by then, which is its name in history, and the time of that version. */
  path: string;
  time: number | undefined;
  hash: string | undefined;
}

/** One file or folder, as it moves about. */
class Thing {
  readonly children = new Map<string, Thing>();
  ending?: Ending;
  isRemoved = false;

  constructor(
    /** Its path at the start; nothing, if it was made later. */
    readonly origin: string | undefined,
    public name: string,
    public parent?: Thing,
  ) {}

  get path(): string {
    return this.parent ? childPath(this.parent.path, this.name) : '';
  }
}

export interface Fate {
  /** Its last name. */
  path: string;
  isRemoved: boolean;
  ending?: Ending;
}

/** What a run of commits did to each path that existed before the first of them. */
export class Fates {
  private readonly root = new Thing('', '');
  private readonly byOrigin = new Map<string, Thing>();

  constructor(commits: readonly Recorded[]) {
    for (const { changes, time } of commits) {
      for (const change of changes) {
        if (change.do === 'look' || change.do === 'retouch') continue;
        const path = change.path.normalize('NFC');
        if (change.do === 'move') this.put(path, this.takeOut(this.at(change.from.normalize('NFC'))));
        else if (change.do === 'put' && change.isNew) this.put(path, new Thing(undefined, ''));
        else {
          const thing = this.at(path);
          if (change.do === 'put' || !change.isFolder) thing.ending ??= { path, time, hash: change.replaces };
          if (change.do === 'remove') this.takeOut(thing).isRemoved = true;
        }
      }
    }
  }

  /** The paths that were changed, removed or themselves renamed, and the folders above them. */
  get origins(): string[] {
    return [...this.byOrigin.keys()];
  }

  of(origin: string): Fate {
    const thing = this.byOrigin.get(origin);
    if (thing) return { path: thing.path, isRemoved: thing.isRemoved, ending: thing.ending };
    const cut = origin.lastIndexOf('/');
    const folder = cut < 0 ? '' : this.of(origin.slice(0, cut)).path;
    return { path: childPath(folder, origin.slice(cut + 1)), isRemoved: false };
  }

  private at(path: string): Thing {
    let folder = this.root;
    for (const name of path === '' ? [] : path.split('/')) {
      let thing = folder.children.get(name);
      if (!thing) {
        const origin = folder.origin === undefined ? undefined : childPath(folder.origin, name);
        folder.children.set(name, (thing = new Thing(origin, name, folder)));
        if (origin !== undefined) this.byOrigin.set(origin, thing);
      }
      folder = thing;
    }
    return folder;
  }

  /** Whatever has its name afterwards is something else. */
  private takeOut(thing: Thing): Thing {
    thing.parent?.children.set(thing.name, new Thing(undefined, thing.name, thing.parent));
    return thing;
  }

  private put(path: string, thing: Thing): void {
    const cut = path.lastIndexOf('/');
    const folder = this.at(path.slice(0, Math.max(cut, 0)));
    // Only a commit that failed could ask for this.
    for (let above: Thing | undefined = folder; above; above = above.parent) if (above === thing) return;
    [thing.parent, thing.name] = [folder, path.slice(cut + 1)];
    folder.children.set(thing.name, thing);
  }
}
