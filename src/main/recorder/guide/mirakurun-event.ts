import * as z from 'zod';

export const eventTimes = z.object({
  startAt: z.int().min(0).max(1e14).nullish(),
  /** Mirakurun writes an undetermined end as 1, mirakc as null. */
  duration: z
    .int()
    .nullish()
    .transform((length) => (length === 1 || length === null ? undefined : length)),
});
