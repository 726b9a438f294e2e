import { type ChildProcess, fork } from 'node:child_process';
import { existsSync } from 'node:fs';
import { setPriority } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { type HarvestJob, type HarvestRequest, type HarvestSecrets, SECRET_NAMES } from '../../shared/harvest.ts';
import { messageOf, ProblemError } from '../../shared/problem.ts';
import { text } from '../../shared/text.ts';
import { countsLine, endings } from '../../shared/texts/harvest.ts';
import { folderBusy } from '../../shared/texts/harvest-folder.ts';
import * as problems from '../../shared/texts/harvest-problems.ts';
import { bundledFile } from '../platform/bundled.ts';
import type { FeatureContext } from '../platform/feature.ts';
import { expandTilde } from '../platform/home.ts';
import { parseAddress } from './address.ts';
import type { ChildReport } from './harvest.child.ts';
import { loadJobs, saveJobs } from './job-store.ts';
import { Passwords } from './passwords.ts';
import { savedProgress } from './saved-progress.ts';

/** Sync and recordings come first when the processor is short. */
const NICENESS = 10;

function fullPath(path: string): string {
  if (!isAbsolute(expandTilde(path))) throw new ProblemError(problems.relativePath(path));
  return resolve(expandTilde(path));
}

/** Runs each of the engine's harvests as a process of its own, and keeps the list of them. */
export class Supervisor {
  private jobs: HarvestJob[];
  private readonly file: string;
  private readonly running = new Map<string, { child: ChildProcess; ended: Promise<void> }>();
  private readonly passwords = new Passwords();

  constructor(private readonly context: FeatureContext) {
    this.file = join(context.home.device, 'harvests.json');
    this.jobs = loadJobs(this.file);
    for (const job of this.jobs) if (!job.result) this.catchUp(job);
  }

  get list(): HarvestJob[] {
    return this.jobs.map((job) => ({ ...job, asksFor: this.passwords.missingFor(job) }));
  }

  start({ password, sentinelPassword, ...typed }: HarvestRequest): Promise<HarvestJob> {
    const address = parseAddress(typed.redis);
    const request = { ...typed, redis: address.shown, out: fullPath(typed.out) };
    for (const name of ['keysFile', 'ca', 'cert', 'key'] as const) request[name] &&= fullPath(request[name]);
    return this.launch(request, { password: address.password ?? password, sentinelPassword });
  }

  resume(out: string, secrets: HarvestSecrets): Promise<HarvestJob> {
    const { request, progress, state } = this.find(out);
    // Once a round has begun the folder has its own copy of the keys, and the user's file may be gone.
    const hasBegun = Boolean(progress && progress.phase !== 'listing');
    const keysFile = hasBegun && request.keysFile && !existsSync(request.keysFile) ? undefined : request.keysFile;
    const isFreshOwed = state === 'finished' || (request.fresh === true && !hasBegun);
    return this.launch({ ...request, fresh: isFreshOwed || 'if-changed' }, secrets, { keysFile });
  }

  async stop(out: string): Promise<void> {
    const job = this.find(out);
    const run = this.running.get(job.request.out);
    if (!run) return;
    job.state = 'stopping';
    this.announce();
    run.child.kill('SIGTERM');
    await run.ended;
  }

  forget(out: string): void {
    const job = this.find(out);
    if (this.running.has(job.request.out)) throw new ProblemError(folderBusy(job.request.out));
    this.jobs = this.jobs.filter((other) => other !== job);
    this.passwords.forget(job.request.out);
    this.save();
  }

  async stopAll(): Promise<void> {
    const runs = [...this.running.values()];
    for (const { child } of runs) child.kill('SIGTERM');
    await Promise.all(runs.map(({ ended }) => ended));
  }

  private find(out: string): HarvestJob {
    const job = this.jobs.find(({ request }) => request.out === fullPath(out));
    if (!job) throw new ProblemError(problems.unknownHarvest(out));
    return job;
  }

  /** A request that fails before any progress is the caller's error, and leaves the list as it was. */
  private launch(
    request: HarvestRequest,
    given: HarvestSecrets,
    changes: Partial<HarvestRequest> = {},
  ): Promise<HarvestJob> {
    const { out } = request;
    if (this.running.has(out)) throw new ProblemError(folderBusy(out));
    const secrets = this.passwords.complete(request, given);
    const logsInWith = SECRET_NAMES.filter((name) => secrets[name]);
    const job: HarvestJob = { request, state: 'running', startedAt: new Date().toISOString(), logsInWith };
    const child = this.fork();
    child.send({ ...request, ...changes, ...secrets }, () => {});
    return new Promise((accept, reject) => {
      let last: ChildReport | undefined;
      const enlist = (): void => {
        if (this.jobs.includes(job)) return;
        this.jobs = [job, ...this.jobs.filter((other) => other.request.out !== out)];
        this.passwords.keep(request, secrets);
        this.context.log.info(
          text(`Harvesting from ${request.redis} into ${out}.`, `${request.redis} から ${out} へ収集します。`),
        );
        accept(job);
      };
      child.on('message', (report: ChildReport) => {
        if (!report.progress) return void (last = report);
        const isNewStage = job.progress?.counts.rounds !== report.progress.counts.rounds;
        job.progress = report.progress;
        enlist();
        if (isNewStage) this.save();
        else this.announce();
      });
      const ended = new Promise<string>((end) => {
        child.on('error', (error) => end(error.message));
        child.on('close', (code, signal) => end(signal ?? `exit code ${code}`));
      }).then((cause) => {
        this.running.delete(out);
        const { result, problem } = last ?? { problem: problems.harvestDied(cause) };
        if (problem && !job.progress) return reject(new ProblemError(problem));
        enlist();
        this.conclude(Object.assign(job, { result, problem }));
      });
      this.running.set(out, { child, ended });
    });
  }

  private fork(): ChildProcess {
    const child = fork(bundledFile('harvest.child'), {
      execArgv: [],
      env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    child.stderr?.on('data', (words) => this.context.log.warn(String(words).trim()));
    try {
      if (child.pid) setPriority(child.pid, NICENESS);
    } catch (error) {
      const cause = messageOf(error);
      this.context.log.debug(
        text(`The harvest keeps the engine's priority: ${cause}`, `収集の優先度を下げられません: ${cause}`),
      );
    }
    return child;
  }

  private conclude(job: HarvestJob): void {
    const { result, problem, request } = job;
    const ending = problem ? 'failed' : (result?.ending ?? 'stopped');
    job.state = ending === 'already-finished' ? 'finished' : ending;
    if (job.state === 'finished' || problem?.code === 'redis-login') this.passwords.forget(request.out);
    if (!result) this.catchUp(job);
    this.save();
    const body = problem?.title ?? (result && countsLine(result.counts));
    const { en, ja } = endings[ending];
    this.context.log[problem ? 'error' : 'info'](
      text(`${en} in ${request.out}. ${body?.en ?? ''}`, `${ja}（${request.out}）。${body?.ja ?? ''}`),
    );
    if (!body || ending === 'stopped') return;
    this.context.emit('notice', {
      level: job.state === 'finished' ? 'normal' : 'problem',
      category: `harvest:${request.out}`,
      title: endings[ending],
      body,
      target: { tab: 'harvest' },
    });
  }

  /** The last report of a job that ended without a result may be behind its folder, or ahead of it. */
  private catchUp(job: HarvestJob): void {
    // What the folder holds is then an earlier job's.
    if (!job.progress || job.progress.phase === 'listing') return;
    try {
      job.progress = savedProgress(job.request.out) ?? job.progress;
    } catch (error) {
      const [out, cause] = [job.request.out, messageOf(error)];
      this.context.log.warn(
        text(`Cannot read the progress in ${out}: ${cause}`, `${out} の進捗を読めません: ${cause}`),
      );
    }
  }

  private save(): void {
    try {
      saveJobs(this.file, this.jobs);
    } catch (error) {
      const cause = messageOf(error);
      this.context.log.warn(text(`Cannot save the list of harvests: ${cause}`, `収集の一覧を保存できません: ${cause}`));
    }
    this.announce();
  }

  private announce(): void {
    this.context.emit('harvests', this.list);
  }
}
