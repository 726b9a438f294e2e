import type { z } from 'zod';
import type { Problem } from '../problem.ts';
import { expectedBy } from '../settings/expected.ts';
import { text } from '../text.ts';
import { badCall } from './engine.ts';

/** Names the first parameter that a call's schema refused. */
export function badParams(name: string, schema: z.ZodType, { issues }: z.ZodError): Problem {
  const field = String(issues[0]?.path[0] ?? 'params');
  const expected = expectedBy((schema as Partial<z.ZodObject>).shape?.[field]);
  return badCall(
    name,
    expected
      ? text(`${field} must be ${expected.en}.`, `${field} には ${expected.ja}が必要です。`)
      : text(`${field} is missing, or cannot be used.`, `${field} がないか、使えない値です。`),
  );
}
