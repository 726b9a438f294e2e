import type { z } from 'zod';

/** One call of the control schema: its parameters are checked at run time, its result at compile time. */
export interface Method<Schema extends z.ZodType = z.ZodType, Result = unknown> {
  params: Schema;
  result?: Result;
}

export function takes<Schema extends z.ZodType>(params: Schema): { returns<Result>(): Method<Schema, Result> } {
  return { returns: () => ({ params }) };
}

export type ResultOf<M> = M extends Method<z.ZodType, infer Result> ? Result : never;

export type Handlers<Methods extends Record<string, Method>> = {
  [Name in keyof Methods]: (
    params: z.output<Methods[Name]['params']>,
  ) => ResultOf<Methods[Name]> | Promise<ResultOf<Methods[Name]>>;
};
