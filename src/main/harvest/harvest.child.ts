import type { HarvestProgress, HarvestRequest, HarvestResult } from '../../shared/harvest.ts';
import { type Problem, problemOf } from '../../shared/problem.ts';
import { runHarvest } from './job.ts';

/** The last report has no progress. An empty one means that the job was stopped while it listed its keys. */
export interface ChildReport {
  progress?: HarvestProgress;
  result?: HarvestResult;
  problem?: Problem;
}

const stop = new AbortController();
for (const event of ['SIGINT', 'SIGTERM', 'disconnect']) process.on(event, () => stop.abort());

function report(message: ChildReport): Promise<unknown> {
  return new Promise((sent) => process.send!(message, sent));
}

// The request comes as a message, since arguments and the environment would show its password to other programs.
process.once('message', async (request: HarvestRequest) => {
  await runHarvest(request, { signal: stop.signal, onProgress: (progress) => void report({ progress }) }).then(
    (result) => report({ result }),
    (error: unknown) => report(stop.signal.aborted ? {} : { problem: problemOf(error) }),
  );
  process.exit();
});
