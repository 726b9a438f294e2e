import { copyFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import type { HarvestRequest } from '../../shared/harvest.ts';
import { ProblemError } from '../../shared/problem.ts';
import { oneKeySource } from '../../shared/texts/harvest-problems.ts';
import { flush, replaceFile } from './files.ts';
import { ownFile } from './folder-names.ts';
import { indexKeys, type KeyIndex } from './key-list.ts';
import type { JobRecord } from './saved-state.ts';

export interface KeySources {
  /** Nothing is read until it is iterated. */
  fromFile(file: string): AsyncIterable<string>;
  matching(pattern: string): AsyncIterable<string>;
  onListed(total: number): void;
}

/** The keys that a request names. A key file is read once at most, as it may be a pipe. */
export class OfferedKeys {
  private index?: Promise<KeyIndex>;
  private readonly copy: string;

  constructor(
    private readonly request: HarvestRequest,
    private readonly sources: KeySources,
  ) {
    this.copy = ownFile(request.out, 'keys.offered');
  }

  get areNamed(): boolean {
    return Boolean(this.request.keysFile || this.request.match);
  }

  /** A request that names none means the folder's own. */
  async areThoseOf(record: JobRecord): Promise<boolean> {
    const { keysFile, match, fresh } = this.request;
    if (!keysFile) return !match || match === record.match;
    // Only a fresh reading can follow a comparison, and so need the copy.
    this.index ??= fresh
      ? this.write(this.sources.fromFile(keysFile))
      : indexKeys(this.sources.fromFile(keysFile), () => {});
    return (await this.index).sha256 === record.index.sha256;
  }

  /** Lists the keys, for `moveTo`. If the request names none, they are those of `earlier`, the job in its folder. */
  async list(earlier?: JobRecord): Promise<Pick<JobRecord, 'index' | 'match'>> {
    const { keysFile, out } = this.request;
    if (keysFile) return { index: await (this.index ??= this.write(this.sources.fromFile(keysFile))) };
    const match = this.request.match ?? earlier?.match;
    if (match) return { index: await this.write(this.sources.matching(match), false), match };
    if (!earlier) throw new ProblemError(oneKeySource());
    copyFileSync(ownFile(out, 'keys'), this.copy);
    await flush(this.copy);
    return { index: earlier.index };
  }

  moveTo(root: string): void {
    renameSync(this.copy, ownFile(root, 'keys'));
  }

  discard(): void {
    rmSync(this.copy, { force: true });
  }

  private write(keys: AsyncIterable<string>, reportsProgress = true): Promise<KeyIndex> {
    return replaceFile(this.copy, ownFile(this.request.out, 'keys.draft'), (draft) =>
      indexKeys(keys, (bytes, total) => {
        writeFileSync(draft.fd, bytes);
        if (reportsProgress) this.sources.onListed(total);
      }),
    );
  }
}
