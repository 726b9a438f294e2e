import { randomUUID } from 'node:crypto';
import { readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join, normalize } from 'node:path';
import { ProblemError, problemOf } from '../../../shared/problem.ts';
import * as texts from '../../../shared/texts/recorder-guide.ts';
import * as logged from '../../../shared/texts/recorder-log.ts';
import { expandTilde } from '../../platform/home.ts';
import { startChild } from '../child.ts';
import type { Core } from '../core.ts';
import { redact } from '../redact.ts';
import { followGuide } from '../schedule/follow.ts';
import type { SourceRow } from '../store.ts';
import { HOUR } from '../time.ts';
import { guideAddressesOf } from './guide-addresses.ts';
import { GuideFile } from './guide-file.ts';
import type { LoadJob, LoadResult } from './guide-load.child.ts';
import type { SourceSpec, StoredReport } from './types.ts';

const MAX_LOAD_TIME = HOUR / 2;

function checked({ kind, location: typed, zone, encoding }: SourceSpec): SourceSpec {
  const path = expandTilde(typed);
  const isAddress = /^https?:\/\//i.test(typed) && URL.canParse(typed);
  if (!isAddress && (kind === 'mirakurun' || !path.startsWith('/'))) {
    throw new ProblemError(texts.badLocation(kind, redact(typed)));
  }
  try {
    if (zone) new Intl.DateTimeFormat('en', { timeZone: zone });
  } catch {
    throw new ProblemError(texts.badZone(zone!));
  }
  try {
    if (encoding) new TextDecoder(encoding);
  } catch {
    throw new ProblemError(texts.badEncoding(encoding!));
  }
  const address = kind === 'mirakurun' ? typed.replace(/(\/api)?\/*$/, '') : typed;
  return { kind, location: isAddress ? address : normalize(path), zone, encoding };
}

function runLoader(job: LoadJob, signal: AbortSignal): Promise<LoadResult> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const child = startChild('guide-load');
    const kill = (): void => void child.kill('SIGKILL');
    const timer = setTimeout(kill, MAX_LOAD_TIME);
    signal.addEventListener('abort', kill);
    let result: LoadResult | undefined;
    child.on('error', reject).once('message', (message: LoadResult) => (result = message));
    child.once('close', (code, killedBy) => {
      clearTimeout(timer);
      signal.removeEventListener('abort', kill);
      if (signal.aborted) return reject(signal.reason);
      resolve(result ?? { problem: texts.unreadableSource(redact(job.location), `ended by ${killedBy ?? code}`) });
    });
    child.send(job);
  });
}

/** Adds, loads and removes sources. A source's data is replaced only by a complete load. */
export class Sources {
  private readonly adding = new Map<string, AbortController>();

  constructor(
    private readonly core: Core,
    private readonly afterLoad: () => void,
  ) {}

  /** A zone or an encoding that is not given stays as it was, and an empty one is removed. */
  async add(given: SourceSpec, ticket: string = randomUUID()): Promise<SourceRow> {
    const spec = checked(given);
    const old = this.find(spec);
    const [zone, encoding] = [spec.zone ?? old?.zone, spec.encoding ?? old?.encoding].map((one) => one || undefined);
    const abort = new AbortController();
    const abandon = (): void => this.abandon(ticket);
    this.adding.set(ticket, abort);
    this.core.stopping.addEventListener('abort', abandon);
    try {
      return await this.load({ ...spec, zone, encoding }, abort.signal, true);
    } finally {
      this.adding.delete(ticket);
      this.core.stopping.removeEventListener('abort', abandon);
    }
  }

  /** Adds one of the guides that a playlist names, counting from 1. */
  addNamed(playlist: number, number: number, ticket?: string): Promise<SourceRow> {
    const addresses = guideAddressesOf(this.get(playlist).report);
    const location = addresses[number - 1];
    if (!location) throw new ProblemError(texts.noSuchNamedGuide(playlist, addresses.length));
    return this.add({ kind: 'xmltv', location }, ticket);
  }

  /** Loads a source again with another zone or encoding. */
  change(id: number, changes: Pick<SourceSpec, 'zone' | 'encoding'>, ticket?: string): Promise<SourceRow> {
    const { kind, location } = this.get(id);
    if (changes.zone && kind !== 'xmltv') throw new ProblemError(texts.takesNoZone(id));
    return this.add({ kind, location, ...changes }, ticket);
  }

  abandon(ticket: string): void {
    this.adding.get(ticket)?.abort(new ProblemError(texts.loadAbandoned()));
  }

  /** A failure is kept with the source; only an abort rejects. */
  async refresh(source: SourceRow, signal: AbortSignal): Promise<void> {
    const { store, context } = this.core;
    try {
      await this.load(source, signal, false);
    } catch (error) {
      signal.throwIfAborted();
      if (!store.get('sources', source.id)) return;
      const problem = problemOf(error);
      store.update('sources', source.id, { triedAt: Date.now(), problem });
      context.log.warn(logged.keptOldData(redact(source.location), problem.title));
      this.core.changed('guide');
    }
  }

  remove(id: number): void {
    const { store, guide } = this.core;
    store.remove('sources', this.get(id).id);
    guide.forget(id);
    rmSync(guide.pathOf(id), { force: true });
    this.core.changed('guide');
  }

  private get(id: number): SourceRow {
    const source = this.core.store.get('sources', id);
    if (!source) throw new ProblemError(texts.noSuchSource(id));
    return source;
  }

  private find({ kind, location }: SourceSpec): SourceRow | undefined {
    return this.core.store.sources().find((source) => source.kind === kind && source.location === location);
  }

  private async load(
    { kind, location, zone, encoding }: SourceSpec,
    signal: AbortSignal,
    adding: boolean,
  ): Promise<SourceRow> {
    const { store, context } = this.core;
    this.sweep();
    const spec = { kind, location, zone, encoding };
    const file = join(store.folder, `loading-${randomUUID()}`);
    const began = Date.now();
    try {
      const result = await runLoader({ ...spec, file }, signal);
      if ('problem' in result) throw new ProblemError(result.problem);
      const source = store.exclusively(() => {
        if (!adding && !this.find(spec)) throw new Error('The source was removed meanwhile.');
        return this.install(spec, file, result.report, began);
      });
      const { report, peakBytes } = result;
      context.log.info(logged.loaded(redact(location), report, Date.now() - began, peakBytes));
      if (report.garbled) context.log.warn(logged.garbled(redact(location), report.garbled));
      this.core.changed('guide');
      return source;
    } finally {
      rmSync(file, { force: true });
    }
  }

  private install(spec: SourceSpec, file: string, report: StoredReport, began: number): SourceRow {
    const { store, guide } = this.core;
    const old = this.find(spec);
    if (old && old.report.loaded > 0 && report.loaded === 0) throw new ProblemError(texts.emptySource());
    const fields = { ...spec, report, loadedAt: began, triedAt: began, problem: undefined };
    const source = old ? store.update('sources', old.id, fields) : store.insert('sources', fields);
    const fresh = new GuideFile(source.id, file);
    try {
      followGuide(this.core, source, fresh, old);
    } finally {
      fresh.close();
    }
    renameSync(file, guide.pathOf(source.id));
    guide.forget(source.id);
    this.afterLoad();
    return source;
  }

  /** Removes what a power cut left of a load. */
  private sweep(): void {
    const { folder } = this.core.store;
    for (const name of readdirSync(folder).filter((name) => name.startsWith('loading-'))) {
      const changed = statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Date.now() - changed > MAX_LOAD_TIME) rmSync(join(folder, name), { force: true });
    }
  }
}
