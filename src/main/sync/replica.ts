import { join } from 'node:path';
import { messageOf, type Problem, ProblemError } from '../../shared/problem.ts';
import * as lines from '../../shared/texts/sync-log.ts';
import * as texts from '../../shared/texts/sync.ts';
import type { FeatureContext } from '../platform/feature.ts';
import { GitIndexes } from './git/indexes.ts';
import { dateCommit } from './history/dating.ts';
import { Chores } from './local/chores.ts';
import { statOf } from './local/disk.ts';
import { Editor, workFolderFor } from './local/editor.ts';
import { LocalRoot, readIgnoreFile } from './local/root.ts';
import { Scanner } from './local/scanner.ts';
import { Seal } from './local/seal.ts';
import type { Watcher } from './local/watcher.ts';
import { Choices } from './plan/choices.ts';
import { isConflictCopy } from './plan/conflict-names.ts';
import { databaseNameFor } from './plan/databases.ts';
import { IGNORE_FILE, type IgnoreRules } from './plan/ignore-rules.ts';
import type { Observing } from './plan/observer.ts';
import { RenameTrail } from './plan/rename-trail.ts';
import { composed, type Entry, type Item, type Side, Tree } from './plan/tree.ts';
import { judgeFolder, joinRecoveries } from './recovery.ts';
import { isDamagedDatabase, newId, State } from './state.ts';

const SAVE_DELAY_MS = 20;
const SAVE_RETRY_MS = 5000;

/** This device's side of the sync: the folder, what is known of it, and the stored state. It outlives connections. */
export class Replica implements Observing {
  readonly tree = new Tree();
  readonly scanner: Scanner;
  readonly editor: Editor;
  readonly choices: Choices;
  readonly gitIndexes: GitIndexes;
  readonly renameTrail = new RenameTrail(this.tree);
  readonly conflictCopies = new Set<Item>();
  lastDelete = -Infinity;
  watcher?: Watcher;
  /** Set while the state cannot be written. */
  saveProblem?: Problem;
  /** Called when there is something to scan or plan. */
  onHint = (): void => {};
  private readonly closing = new AbortController();
  private chores?: Chores;
  private ignoreFileSeen?: Entry;
  private rulesInUse: number;
  private saveTimer?: NodeJS.Timeout;
  private scanning: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly context: FeatureContext,
    readonly root: LocalRoot,
    readonly state: State,
  ) {
    const { settings, home, log } = context;
    this.choices = new Choices(
      (state.notes.choices ??= { identities: {}, strays: [], patterns: [] }),
      {
        get: () => settings.current['sync.exclude'],
        set: (folders) => settings.update({ 'sync.exclude': folders }),
      },
      readIgnoreFile(root.path),
    );
    this.rulesInUse = this.choices.revision;
    this.scanner = new Scanner(root, this, () => this.onHint());
    this.gitIndexes = new GitIndexes(root, this.tree, state);
    this.editor = new Editor(root, this.tree, workFolderFor(home, root.path), {
      device: settings.current['sync.device'],
      latestKnownTime: () => {
        const clocks = { server: Date.now(), device: Date.now(), areOne: true };
        return dateCommit(clocks, state.notes.cursor).keepFrom;
      },
      onConflict: (item, copy) => {
        log.warn(lines.conflict(item.path, copy.name));
        this.scanner.doubt(copy);
      },
    });
    this.tree.onLocalChange = (item, before) => {
      if (item.local && isConflictCopy(item)) this.conflictCopies.add(item);
      else this.conflictCopies.delete(item);
      if (item.base && databaseNameFor(item.name)) this.tree.unplanned.add(item);
      if (before || !item.base) this.renameTrail.onLocalChange(item, before);
      this.scanner.proofs.onLocalChange(item);
      this.gitIndexes.onLocalChange(item);
    };
  }

  static async open(context: FeatureContext, mayRepair = true): Promise<Replica> {
    const root = new LocalRoot(context.settings.current['sync.folder']);
    let state: State | undefined;
    try {
      state = new State(context.home);
      const replica = new Replica(context, root, state);
      await state.load(replica.tree);
      replica.checkSeal();
      return replica;
    } catch (error) {
      state?.close();
      if (!mayRepair || !isDamagedDatabase(error)) throw error;
      context.log.warn(lines.stateSetAside(messageOf(error)));
      State.setAside(context.home);
      return Replica.open(context, false);
    }
  }

  get rules(): IgnoreRules {
    return this.choices.rules;
  }

  /** Whether the rules have changed since `refreshRules` last took them up. */
  get rulesAreNew(): boolean {
    return this.rulesInUse !== this.choices.revision;
  }

  onFolder(side: Side, path: string, entry: Entry): void {
    this.choices.seeFolder(side, path, entry);
  }

  /** Asks for the first scan. With `watch`, that comes once the folder is watched, so that no change falls between. */
  async begin(watch: boolean): Promise<void> {
    if (!watch) return this.scanner.hint('', 'all');
    const { Watcher } = await import('./local/watcher.ts');
    if (this.closing.signal.aborted) return;
    this.watcher = new Watcher(this.root.path, {
      hint: (path, reach) => this.scanner.hint(path, reach),
      skipsFolder: (path) => this.rules.ignores(composed(path), true),
    });
    this.watcher.restart();
    this.chores = new Chores(this, this.context.log, this.closing.signal);
  }

  /** Forgets all that was agreed, so that both sides are merged and nothing is deleted. */
  forgetAgreements(): void {
    const { tree, state } = this;
    tree.forget(tree.root);
    for (const item of tree.root.children?.values() ?? []) tree.clear(item, 'server');
    const deletions = { ...state.notes.deletions, recent: [], holding: false };
    Object.assign(state.notes, { caughtUpAt: undefined, gapAfter: undefined, recovery: undefined, deletions });
  }

  /** The same, for another folder or server than the one whose journal was followed. */
  startAfresh(): void {
    this.forgetAgreements();
    this.state.notes.cursor = undefined;
  }

  /** Follows up the hints. Scans never overlap. */
  scan(): Promise<void> {
    const scan = this.scanning.then(async () => {
      const faulty = [...this.tree.faulty].filter((item) => item.faults?.local && item.faults.local !== 'ignored');
      await this.scanner.scan();
      // A folder that could not be read could not be watched either.
      if (faulty.some((item) => !item.faults?.local && item.local?.kind === 'folder')) this.watcher?.restart();
    });
    this.scanning = scan.catch(() => {});
    return scan;
  }

  /** Reads again what may have been written to without a trace. With `all`, also files that were just saved. */
  async lookForUnseenWrites(all: boolean): Promise<void> {
    await this.editor.spares.review().catch((error: unknown) => {
      this.context.log.warn(lines.choreFailed(messageOf(error)));
    });
    await this.scanner.proofs.run(all, this.closing.signal);
    if (this.tree.unplanned.size + this.tree.unsaved.size > 0) this.onHint();
  }

  /** Takes up changed ignore rules or exclusions, and says whether there were any. */
  refreshRules(): boolean {
    const entry = this.tree.root.children?.get(IGNORE_FILE)?.local;
    if (entry !== this.ignoreFileSeen) this.choices.refresh(readIgnoreFile(this.root.path));
    this.ignoreFileSeen = entry;
    this.choices.dropStrays((path) => !statOf(join(this.root.path, path)));
    if (!this.rulesAreNew) return false;
    this.rulesInUse = this.choices.revision;
    this.context.log.info(lines.rulesChanged);
    this.scanner.hint('', 'all');
    this.watcher?.restart();
    return true;
  }

  /** Until when nothing is planned: rules in mid-save, emptied or moved aside, must not let ignored files out. */
  get rulesSettleAt(): number {
    const item = this.tree.root.children?.get(IGNORE_FILE);
    const lastChange = item?.local === this.ignoreFileSeen ? undefined : item?.churn?.last;
    return lastChange === undefined ? 0 : lastChange + (item?.local?.size ? 100 : 2000);
  }

  /** For when nothing waits: gives this computer's copy of a left-out folder the name that it got elsewhere. */
  tidyUp(): void {
    this.renameTrail.clear();
    for (const { path, leftOut, movedOn } of this.choices.notes.strays) {
      if (movedOn !== 'server') continue;
      try {
        if (this.editor.moveUnsynced(path, leftOut)) this.scanner.hint(leftOut);
      } catch {
        // It stays left out under its old name.
      }
    }
  }

  saveSoon(delay = SAVE_DELAY_MS): void {
    if (this.closing.signal.aborted) return;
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
      if (this.tree.unsaved.size > 0) this.advanceSeal();
      this.repairing(() => this.state.save(this.tree));
      this.saveProblem = undefined;
    } catch (error) {
      this.saveProblem = texts.cannotSaveState(this.context.home.device, messageOf(error));
    }
    if (hadProblem !== Boolean(this.saveProblem)) this.onHint();
    return !this.saveProblem;
  }

  /** Runs `use` of the state; if that finds it damaged, again on a new one. */
  repairing<T>(use: () => T): T {
    try {
      return use();
    } catch (error) {
      if (!isDamagedDatabase(error)) throw error;
      this.context.log.warn(lines.stateRebuilt(messageOf(error)));
      this.state.rebuild(this.tree);
      this.state.save(this.tree);
      return use();
    }
  }

  async close(): Promise<void> {
    this.onHint = () => {};
    this.closing.abort();
    await Promise.all([this.watcher?.close(), this.chores?.stop()]);
    // A rename and a save that were just reported are known for what they are only if seen now.
    await (this.scanner.hasScanned && this.scanner.hasHints ? this.scan().catch(() => {}) : this.scanning);
    await this.lookForUnseenWrites(false).catch(() => {});
    this.scanner.close();
    this.save();
    this.state.close();
  }

  private advanceSeal(): void {
    const { seal } = this.state.notes;
    if (seal && this.root.seal?.advance(seal.count + 1)) seal.count++;
  }

  /** Finds out whether the folder and the state are the pair that was last synced. */
  private checkSeal(): void {
    const { root, state, context } = this;
    const { notes } = state;
    const own = (notes.seal ??= { name: newId(), count: 0 });
    const seal = (root.seal = new Seal(root.path, own.name, context.home.root));
    const verdict = judgeFolder(notes, seal.found, String(root.inode));
    if (verdict === 'same' && seal.found) return;
    if (verdict === 'another') this.startAfresh();
    else if (verdict !== 'same') {
      context.log.warn(lines.copyFound);
      notes.recovery = joinRecoveries(notes.recovery, verdict);
    }
    if (notes.localRoot !== String(root.inode)) notes.deviceId = newId();
    notes.localRoot = String(root.inode);
    own.count = Math.max(own.count, seal.found?.count ?? 0);
    // The verdict is saved before the seal, on which it rests, is written over.
    try {
      this.repairing(() => state.save(this.tree));
    } catch (error) {
      throw new ProblemError(texts.cannotSaveState(context.home.device, messageOf(error)));
    }
    this.advanceSeal();
    this.save();
  }
}
