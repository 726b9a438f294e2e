import { rmSync, writeFileSync } from 'node:fs';
import { setPriority } from 'node:os';
import { messageOf, type Problem, ProblemError } from '../../../shared/problem.ts';
import { unreadableSource } from '../../../shared/texts/recorder-guide.ts';
import { redact } from '../redact.ts';
import { GuideWriter } from './guide-writer.ts';
import type { SourceSpec, StoredReport } from './types.ts';

export interface LoadJob extends SourceSpec {
  file: string;
}
export type LoadResult = { report: StoredReport; peakBytes: number } | { problem: Problem };

const loaders = {
  xmltv: async () => (await import('./xmltv.ts')).loadXmltv,
  m3u: async () => (await import('./m3u.ts')).loadM3u,
  mirakurun: async () => (await import('./mirakurun.ts')).loadMirakurun,
};

async function load(job: LoadJob): Promise<LoadResult> {
  try {
    writeFileSync(job.file, '', { mode: 0o600 }); // Stream addresses may hold passwords.
    const guide = new GuideWriter(job.file);
    const loader = await loaders[job.kind]();
    await loader(job, guide);
    return { report: guide.finish(), peakBytes: process.resourceUsage().maxRSS * 1024 };
  } catch (error) {
    if (error instanceof ProblemError) return { problem: error.problem };
    return { problem: unreadableSource(redact(job.location), redact(messageOf(error))) };
  }
}

process.once('message', (job: LoadJob) => {
  try {
    setPriority(5); // Sync and recordings come first.
  } catch {
    // It was lower already.
  }
  process.once('disconnect', () => {
    rmSync(job.file, { force: true });
    process.exit(1);
  });
  void load(job).then((result) => process.send?.(result, () => process.exit()));
});
