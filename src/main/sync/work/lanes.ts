import { argumentSize, MAX_ARGUMENT_BYTES } from '../../server/quote.ts';
import type { Step } from '../plan/planner.ts';
import { type Item, opposite, type Side } from '../plan/tree.ts';
import type { Context, Job } from './context.ts';
import { downloadInline, downloadWithRsync } from './download.ts';
import { identifyLocally, identifyOnServer, isLarge } from './identify.ts';
import { rearrangeLocally, rearrangeServer } from './rearrange.ts';
import { INLINE_BYTES, INLINE_FILES, uploadInline } from './upload.ts';
import { uploadFrozen } from './upload-frozen.ts';
import { uploadWithRsync } from './upload-rsync.ts';

export interface Lane {
  job: Job<never>;
  /** A batch's limits. Modest batches keep both hops busy at once, and the lock's turns short. */
  files: number;
  bytes: number;
  /** Only a file that goes alone resumes after a break, so these go together only while that takes moments. */
  pacedBy?: 'up' | 'down';
  /** Where everything goes when more is waiting than one batch takes. */
  overflow?: Lane;
}

const MB = 1024 * 1024;
const PACED_BATCH_SECONDS = 3;
const uploadBatch: Lane = { job: uploadWithRsync, files: 2500, bytes: 32 * MB };

/** Each lane runs one job at a time, beside the others, so a huge file never holds up a small one. */
export const LANES = {
  uploadInline: { job: uploadInline, files: INLINE_FILES, bytes: INLINE_BYTES, overflow: uploadBatch },
  downloadInline: { job: downloadInline, files: 2000, bytes: Infinity },
  rearrangeServer: { job: rearrangeServer, files: 500, bytes: Infinity },
  rearrangeLocally: { job: rearrangeLocally, files: 2000, bytes: Infinity },
  uploadLinks: { job: uploadInline, files: 200, bytes: Infinity },
  uploadFrozen: { job: uploadFrozen, files: 1, bytes: Infinity },
  uploadBatch,
  downloadBatch: { job: downloadWithRsync, files: 2500, bytes: 32 * MB },
  uploadLarge: { job: uploadWithRsync, files: 32, bytes: 128 * MB, pacedBy: 'up' },
  downloadLarge: { job: downloadWithRsync, files: 32, bytes: 128 * MB, pacedBy: 'down' },
  identifyLocally: { job: identifyLocally, files: 1, bytes: Infinity },
  identifyOnServer: { job: identifyOnServer, files: 2000, bytes: 256 * MB },
} satisfies Record<string, Lane>;

export function laneFor(item: Item, step: Extract<Step, { on: Side }>): Lane {
  const toServer = step.on === 'server';
  if (item.local?.journal && step.do === (toServer ? 'copy' : 'identify')) return LANES.uploadFrozen;
  if (step.do === 'identify') return toServer ? LANES.identifyOnServer : LANES.identifyLocally;
  if (step.do !== 'copy') return toServer ? LANES.rearrangeServer : LANES.rearrangeLocally;
  const source = item[opposite(step.on)];
  if (isLarge(source)) return toServer ? LANES.uploadLarge : LANES.downloadLarge;
  if (!toServer) return source?.kind !== 'file' || source.content ? LANES.downloadInline : LANES.downloadBatch;
  if (source?.kind === 'link') return LANES.uploadLinks;
  return weightOf(item, step) > INLINE_BYTES ? LANES.uploadBatch : LANES.uploadInline;
}

export function weightOf(item: Item, step: Step): number {
  const entry = step.do === 'copy' ? item[opposite(step.on)] : step.do === 'identify' ? item[step.on] : undefined;
  return entry?.kind === 'file' ? entry.size : 0;
}

/** Counts a batch up to its lane's limits. The first item always fits. */
export class BatchBudget {
  private files = 0;
  private bytes = 0;
  private argumentBytes = 0;
  private readonly maxBytes: number;

  /** `share` shrinks the batch for items that have failed before, until a bad one is alone. */
  constructor(
    private readonly lane: Lane,
    throttles: Context['throttles'],
    private readonly share = 1,
  ) {
    const paced = lane.pacedBy ? throttles[lane.pacedBy].expectedRate * PACED_BATCH_SECONDS : Infinity;
    this.maxBytes = Math.min(lane.bytes, paced);
  }

  admits(item: Item, step: Step): boolean {
    this.bytes += weightOf(item, step);
    this.argumentBytes += argumentSize(item.path) + (step.do === 'move' ? argumentSize(step.from.path) : 0);
    if (++this.files === 1) return true;
    return (
      this.files <= this.lane.files * this.share &&
      this.bytes <= this.maxBytes &&
      this.argumentBytes <= MAX_ARGUMENT_BYTES / 2
    );
  }
}
