import type { Preview, SetupRequest } from '../../shared/control/sync.ts';
import { type Problem, ProblemError, problemOf } from '../../shared/problem.ts';
import { deletedBy } from '../../shared/texts/sync-preview.ts';
import { outdatedPreview } from '../../shared/texts/sync.ts';
import { call } from '../kit/index.ts';
import { Store } from '../kit/store.ts';
import { needsHelp } from './login-steps.ts';

export type ServerKind = 'ssh' | 'local';

export interface DraftState {
  request: SetupRequest;
  kind: ServerKind;
  /** What was typed for the other kind of server. */
  otherServer: string;
  /** The user has said that this computer is the server, so one folder may be both sides. */
  isOwnServer?: boolean;
  busy?: boolean;
  /** Shown beside the buttons. */
  problem?: Problem;
  /** A problem that has a step of its own, which stays in view while the connection is tried again. */
  obstacle?: Problem;
  preview?: Preview;
}

/** What a step does before the connection is tried again. It returns what to change in the request. */
export type Solution = () => Promise<Partial<SetupRequest>>;

const STAND_IN = '~/SYNCBOX-server';

/** A set-up in the making. It lives outside the views, so that a visit to another tab leaves it as it is. */
export class Draft {
  readonly state: Store<DraftState>;
  /** Only the newest attempt's answer is wanted. */
  private attempts = 0;

  constructor(request: SetupRequest) {
    const kind = /^[/~]/.test(request.server) ? 'local' : 'ssh';
    this.state = new Store<DraftState>({ request, kind, otherServer: kind === 'ssh' ? STAND_IN : '' });
  }

  /** Changes what is tested. Whatever was found out, or is being, no longer applies. */
  edit(changes: Partial<SetupRequest>): void {
    this.back();
    this.adjust(changes);
  }

  /** Changes what the test does not depend on, such as this computer's name. */
  adjust(changes: Partial<SetupRequest>): void {
    this.update({ request: { ...this.state.value.request, ...changes } });
  }

  /** The mode decides what becomes of files deleted since the last sync, so their preview is made again. */
  async chooseDeletions(deletions: Preview['deletions']): Promise<void> {
    this.adjust({ deletions });
    if (!this.state.value.preview?.isKnownPair) return;
    const attempt = ++this.attempts;
    this.update({ busy: true, problem: undefined });
    const answer = await call('sync.probe', this.state.value.request).then(
      (preview) => ({ preview }),
      (error: unknown) => ({ preview: undefined, problem: problemOf(error) }),
    );
    if (attempt === this.attempts) this.update({ busy: false, ...answer });
  }

  switchKind(kind: ServerKind): void {
    const { request, otherServer } = this.state.value;
    this.edit({ server: otherServer });
    this.update({ kind, otherServer: request.server });
  }

  /** Stops what is under way, and returns to the form. What was agreed to on the way is taken back. */
  back(): void {
    this.attempts++;
    // If this fails the engine is gone, and its work with it.
    if (this.state.value.busy) call('setup.cancel', {}).catch(() => {});
    this.adjust({ hostKey: undefined });
    this.update({ busy: false, isOwnServer: false, problem: undefined, obstacle: undefined, preview: undefined });
  }

  /** Tests the request, and goes on to the review or to the step that deals with what stands in the way. */
  async connect(solve?: Solution): Promise<void> {
    if (this.state.value.busy) return;
    const attempt = ++this.attempts;
    const isWanted = (): boolean => attempt === this.attempts;
    const isOwnServer = this.state.value.isOwnServer || this.state.value.obstacle?.code === 'own-server';
    let isSolved = false;
    this.update({ busy: true, problem: undefined, isOwnServer });
    try {
      const changes = await solve?.();
      if (!isWanted()) return;
      isSolved = true;
      this.adjust(changes ?? {});
      const { request, kind } = this.state.value;
      if (kind === 'local' && !isOwnServer)
        await call('setup.checkTrial', { server: request.server, folder: request.folder ?? '' });
      if (!isWanted()) return;
      const preview = await call('sync.probe', request);
      if (isWanted()) this.update({ busy: false, obstacle: undefined, preview });
    } catch (error) {
      if (isWanted()) this.update({ busy: false, ...this.placeFor(problemOf(error), isSolved) });
    }
  }

  /** Runs the step that saves the set-up. It cannot be taken back halfway, so the review offers no Back meanwhile. */
  async save(work: () => Promise<void>): Promise<void> {
    this.update({ busy: true, problem: undefined });
    const problem = await this.checkDeletions()
      .then(work)
      .then(() => undefined, problemOf);
    this.update({ busy: false, problem });
  }

  /** Files may have been deleted while the review was open. Only folders that were synced before pass that on. */
  private async checkDeletions(): Promise<void> {
    const { request, preview: shown } = this.state.value;
    if (!shown?.isKnownPair) return;
    const preview = await call('sync.probe', request);
    if (deletedBy(preview) === 0 || JSON.stringify(preview.removed) === JSON.stringify(shown.removed)) return;
    this.update({ preview });
    throw new ProblemError(outdatedPreview());
  }

  private placeFor(problem: Problem, isSolved: boolean): Partial<DraftState> {
    if (!needsHelp(problem)) return isSolved ? { obstacle: undefined, problem } : { problem };
    // Were the same step only shown again, the click would seem to have done nothing.
    const isRepeated = JSON.stringify(problem) === JSON.stringify(this.state.value.obstacle);
    return { obstacle: problem, problem: isRepeated ? problem : undefined };
  }

  private update(changes: Partial<DraftState>): void {
    this.state.set({ ...this.state.value, ...changes });
  }
}
