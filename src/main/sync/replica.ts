import { messageOf, type Problem } from '../../shared/problem.ts';
import * as texts from '../../shared/texts/sync.ts';
import type { FeatureContext } from '../platform/feature.ts';
import { Editor, workFolderFor } from './local/editor.ts';
import { LocalRoot, readIgnoreFile } from './local/root.ts';
import { Scanner } from './local/scanner.ts';
import type { Watcher } from './local/watcher.ts';
import { isConflictName } from './plan/conflict-names.ts';
import { IGNORE_FILE, IgnoreRules } from './plan/ignore-rules.ts';
import type { Observing } from './plan/observer.ts';
import { composed, type Entry, type Item, Tree } from './plan/tree.ts';
import { isDamagedDatabase, State } from './state.ts';

const SAVE_DELAY_MS = 20;
const SAVE_RETRY_MS = 5000;

/** This device's side of the sync: the folder, what is known of it, and the stored state. It outlives connections. */
export class Replica implements Observing {
  readonly tree = new Tree();
  readonly scanner: Scanner;
  readonly editor: Editor;
  readonly conflictCopies = new Set<Item>();
  rules: IgnoreRules;
  lastDelete = 0;
  watcher?: Watcher;
  /** Set while the state cannot be written. */
  saveProblem?: Problem;
  /** Called when there is something to scan. */
  onHint = (): void => {};
  private ignoreFileSeen?: Entry;
  private saveTimer?: NodeJS.Timeout;
  private scanning: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly context: FeatureContext,
    readonly root: LocalRoot,
    readonly state: State,
  ) {
    this.rules = new IgnoreRules(readIgnoreFile(root.path), context.settings.current['sync.exclude']);
    this.scanner = new Scanner(root, this, () => this.onHint());
    this.editor = new Editor(root, this.tree, workFolderFor(context.home, root.path));
    this.tree.onLocalChange = (item) => {
      if (item.local && isConflictName(item.name)) this.conflictCopies.add(item);
      else this.conflictCopies.delete(item);
    };
  }

  static async open(context: FeatureContext, mayRepair = true): Promise<Replica> {
    const root = new LocalRoot(context.settings.current['sync.folder']);
    let state: State | undefined;
    try {
      state = new State(context.home);
      const replica = new Replica(context, root, state);
      await state.load(replica.tree);
      if (state.notes.localRoot !== String(root.inode)) replica.startAfresh();
      state.notes.localRoot = String(root.inode);
      return replica;
    } catch (error) {
      state?.close();
      if (!mayRepair || !isDamagedDatabase(error)) throw error;
      context.log.warn(`The sync state is damaged (${messageOf(error)}); both sides will be merged.`);
      State.setAside(context.home);
      return Replica.open(context, false);
    }
  }

  /** Asks for the first scan. With `watch`, that comes once the folder is watched, so that no change falls between. */
  async begin(watch: boolean): Promise<void> {
    if (!watch) return this.scanner.hint('', true);
    const { Watcher } = await import('./local/watcher.ts');
    this.watcher = new Watcher(this.root.path, {
      hint: (path, deep) => this.scanner.hint(path, deep),
      skipsFolder: (path) => this.rules.ignores(composed(path), true),
    });
    await this.watcher.restart();
  }

  /** Forgets all that was agreed, so that both sides are merged and nothing is deleted. */
  startAfresh(): void {
    const { tree, state } = this;
    tree.forget(tree.root);
    for (const item of tree.root.children?.values() ?? []) tree.clear(item, 'server');
    Object.assign(state.notes, { cursor: undefined, caughtUpAt: undefined, deletions: { recent: [], holding: false } });
  }

  /** Follows up the hints. Scans never overlap. */
  scan(): Promise<void> {
    const scan = this.scanning.then(async () => {
      const faulty = [...this.tree.faulty].filter((item) => item.faults?.local && item.faults.local !== 'ignored');
      await this.scanner.scan();
      // A folder that could not be read could not be watched either.
      if (faulty.some((item) => !item.faults?.local && item.local?.kind === 'folder')) void this.watcher?.restart();
    });
    this.scanning = scan.catch(() => {});
    return scan;
  }

  /** Takes up changed ignore rules or exclusions, and says whether there were any. */
  async refreshRules(): Promise<boolean> {
    const excluded = this.context.settings.current['sync.exclude'];
    const entry = this.tree.root.children?.get(IGNORE_FILE)?.local;
    if (entry === this.ignoreFileSeen && this.rules.excludes(excluded)) return false;
    const patterns = readIgnoreFile(this.root.path);
    this.ignoreFileSeen = entry;
    if (patterns === this.rules.patterns && this.rules.excludes(excluded)) return false;
    this.rules = new IgnoreRules(patterns, excluded);
    this.context.log.info('The ignore rules changed.');
    this.scanner.hint('', true);
    await this.watcher?.restart();
    return true;
  }

  /** Until when nothing is planned: rules in mid-save, emptied or moved aside, must not let ignored files out. */
  get rulesSettleAt(): number {
    const item = this.tree.root.children?.get(IGNORE_FILE);
    const lastChange = item?.local === this.ignoreFileSeen ? undefined : item?.churn?.last;
    return lastChange === undefined ? 0 : lastChange + (item?.local?.size ? 100 : 2000);
  }

  saveSoon(delay = SAVE_DELAY_MS): void {
    this.saveTimer ??= setTimeout(() => {
      if (!this.save()) this.saveSoon(SAVE_RETRY_MS);
    }, delay);
  }

  /** What fails to be saved stays in memory, and is saved with the next try. */
  save(): boolean {
    clearTimeout(this.saveTimer);
    this.saveTimer = undefined;
    const hadProblem = Boolean(this.saveProblem);
    try {
      this.state.save(this.tree);
      this.saveProblem = undefined;
    } catch (error) {
      if (!hadProblem) this.context.log.error(`Cannot save the sync state: ${messageOf(error)}`);
      this.saveProblem = texts.cannotSaveState(this.context.home.device, messageOf(error));
    }
    if (hadProblem !== Boolean(this.saveProblem)) this.onHint();
    return !this.saveProblem;
  }

  async close(): Promise<void> {
    this.onHint = () => {};
    await this.watcher?.close();
    await this.scanning;
    this.scanner.close();
    this.save();
    this.state.close();
    try {
      this.editor.releaseSpares(true);
    } catch (error) {
      this.context.log.warn(`Cannot tidy the staging folder: ${messageOf(error)}`);
    }
  }
}
