import * as z from 'zod';
import { HARVEST_FORMATS, HARVEST_LIMITS, type HarvestJob, type HarvestRequest } from '../harvest.ts';
import { takes } from './method.ts';

const path = z.string().min(1);
const upTo = (most: number): z.ZodOptional<z.ZodInt> => z.int().min(1).max(most).optional();
const seconds = z.number().positive().max(HARVEST_LIMITS.seconds).optional();
const secrets = { password: z.string().optional(), sentinelPassword: z.string().optional() };

const request = z.object({
  keysFile: path.optional(),
  match: z.string().min(1).optional(),
  redis: z.string(),
  out: path,
  ...secrets,
  ca: path.optional(),
  cert: path.optional(),
  key: path.optional(),
  format: z.enum(HARVEST_FORMATS).optional(),
  allTypes: z.boolean().optional(),
  fresh: z.union([z.boolean(), z.literal('if-changed')]).optional(),
  rounds: upTo(HARVEST_LIMITS.rounds),
  batch: upTo(HARVEST_LIMITS.batch),
  parallel: upTo(HARVEST_LIMITS.parallel),
  rate: upTo(HARVEST_LIMITS.rate),
  timeoutSeconds: seconds,
  patienceSeconds: seconds,
}) satisfies z.ZodType<HarvestRequest>;

export const harvestMethods = {
  /** Newest first. */
  'harvest.list': takes(z.object({})).returns<HarvestJob[]>(),
  /** Answers once the request has proved usable. Paths are absolute or begin with `~`. */
  'harvest.start': takes(request).returns<HarvestJob>(),
  /**
   * Goes on with a job, or reads it anew if it is finished or its key file has changed. Passwords are never saved, so
   * those in the job's `asksFor` are needed.
   */
  'harvest.resume': takes(z.object({ out: path, ...secrets })).returns<HarvestJob>(),
  /** Answers once the progress is saved. */
  'harvest.stop': takes(z.object({ out: path })).returns<void>(),
  /** Takes a job off the list. Its folder stays. */
  'harvest.forget': takes(z.object({ out: path })).returns<void>(),
};

export interface HarvestEvents {
  /** The whole list, whenever any job changes. */
  harvests: HarvestJob[];
}
