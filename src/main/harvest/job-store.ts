import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import type { HarvestJob } from '../../shared/harvest.ts';
import { ProblemError } from '../../shared/problem.ts';
import { newerFormat } from '../../shared/texts/engine.ts';
import { PRIVATE_FILE } from './files.ts';

/** Version 1 has fewer formats and options, and no `logsInWith`. */
const VERSION = 2;

/** The window's list of harvests. Their progress is in their own folders. */
export function loadJobs(file: string): HarvestJob[] {
  if (!existsSync(file)) return [];
  const { version, jobs } = JSON.parse(readFileSync(file, 'utf8')) as { version: number; jobs: HarvestJob[] };
  if (version > VERSION) throw new ProblemError(newerFormat(file));
  return jobs.map((job) => (job.state === 'running' || job.state === 'stopping' ? { ...job, state: 'stopped' } : job));
}

export function saveJobs(file: string, jobs: HarvestJob[]): void {
  const draft = `${file}.${process.pid}`;
  writeFileSync(draft, JSON.stringify({ version: VERSION, jobs }), { mode: PRIVATE_FILE, flush: true });
  renameSync(draft, file);
}
