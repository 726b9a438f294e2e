import { randomBytes } from 'node:crypto';
import { quote } from '../../server/quote.ts';
import type { Server } from '../../server/server.ts';
import { parseStatRecords } from '../../server/stat-records.ts';
import { dateCommit } from '../history/dating.ts';
import type { LocalRoot } from '../local/root.ts';
import type { Notes } from '../state.ts';
import { CommitScript } from './commit-script.ts';
import type { Follower } from './follower.ts';
import type { Header } from './journal.ts';
import type { ServerView } from './server-view.ts';
import { clocksOf } from './store-notes.ts';

const MAX_REFUSALS = 8;
const FULL_BELOW_BYTES = 1_000_000;

export interface Commit {
  /** Writes the commit from the tree as it is now. It is called again after each refusal, and may leave things out. */
  write(script: CommitScript): Preparation | void;
  /** The staging folder, as a word for sh; it is removed afterwards. */
  staging?: string;
}

/** What must happen before the lock is taken. */
export interface Preparation {
  folders?: string[];
  commands: string[];
}

export interface CommitResult {
  outcome: 'whole' | 'partial' | 'empty' | 'refused' | 'failed';
  errors: string;
}

/** Runs this device's commits, one at a time, and enters their records into the tree. */
export class Committer {
  /** Since when the lock has been found held. */
  waitingSince?: number;
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly server: Server,
    private readonly view: ServerView,
    private readonly follower: Follower,
    private readonly author: { device: string; notes: Notes; root: LocalRoot },
    private readonly onWaiting: () => void,
  ) {}

  commit(commit: Commit): Promise<CommitResult> {
    const result = this.last.then(() => this.commitNow(commit));
    this.last = result.catch(() => {});
    return result;
  }

  private async commitNow(commit: Commit): Promise<CommitResult> {
    try {
      const { device, notes, root } = this.author;
      const id = randomBytes(6).toString('hex');
      for (let refusals = 0; refusals < MAX_REFUSALS;) {
        const script = new CommitScript(dateCommit(clocksOf(this.server), notes.cursor));
        const preparation = commit.write(script);
        if (script.changes.length === 0) return { outcome: 'empty', errors: '' };
        const header: Header = { id, ...script.dating, device, deviceId: notes.deviceId, changes: script.changes };
        root.verify();
        root.seal?.noteCommit(id);
        const { output, errors } = await this.server.run(this.wholeScript(script, header, preparation, commit.staging));
        const [answer, number, outcome] = output.toString('latin1', 0, output.indexOf('\n')).split(' ');
        if (answer === 'busy') {
          this.waitingSince ??= performance.now();
          this.onWaiting();
          continue;
        }
        this.waitingSince = undefined;
        if (answer === 'done') {
          const [epoch, isWhole] = [this.server.facts.epoch ?? '', outcome === 'whole'];
          const record = { ...header, epoch, number: Number(number), isWhole };
          if (!this.follower.hasApplied(record))
            this.follower.applyOwn({ ...record, results: parseStatRecords(output) });
          return isWhole ? { outcome: 'whole', errors } : { outcome: 'partial', errors: await this.explain(errors) };
        }
        if (answer !== 'changed') return { outcome: 'failed', errors: await this.explain(errors) };
        refusals++;
        await this.follower.catchUp();
        await this.view.examine(script.reliesOn);
      }
      return { outcome: 'refused', errors: '' };
    } finally {
      this.waitingSince = undefined;
    }
  }

  /** Some shells call any failed write an "I/O error". */
  private async explain(errors: string): Promise<string> {
    const isFull = ((await this.server.space())?.free ?? Infinity) < FULL_BELOW_BYTES;
    return isFull ? `${errors}\nNo space left on device` : errors;
  }

  private wholeScript(script: CommitScript, header: Header, preparation: Preparation | void, staging?: string): string {
    const folders = [...script.foldersToMake, ...(preparation?.folders ?? [])];
    const hasContents = header.changes.some((change) => change.do === 'put' && change.content !== undefined);
    const lasting = hasContents
      ? quote(JSON.stringify(header, (key, value) => (key === 'content' ? undefined : value)))
      : '';
    const steps = [
      // Checked first, so that nothing is written to the mount point of a disk that is gone.
      '{ [ -f "$store/head" ] || { echo changed && false; }; }',
      ...(folders.length > 0 ? [`mkdir -p ${folders.join(' ')}`] : []),
      ...(preparation?.commands ?? []),
      `commit ${quote(this.server.facts.epoch ?? '')} ${quote(JSON.stringify(header))} ${lasting}`,
    ];
    const cleanUp = staging ? `\nif [ -n "$outcome" ]; then cd / && rm -rf ${staging}; fi` : '';
    return `root_inode=${quote(this.server.anchor?.stamp.split('|')[0] ?? '')} outcome=\n${script}\n${steps.join(' &&\n')}${cleanUp}`;
  }
}
