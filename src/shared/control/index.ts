import type { z } from 'zod';
import { type EngineEvents, engineMethods } from './engine.ts';
import { type HarvestEvents, harvestMethods } from './harvest.ts';
import type { ResultOf } from './method.ts';
import { type RecorderEvents, recorderMethods } from './recorder.ts';
import { type SyncEvents, syncMethods } from './sync.ts';

/** Every call that the window, the tray and the CLI can make. A name's prefix says which feature answers it. */
export const methods = {
  ...engineMethods,
  ...syncMethods,
  ...recorderMethods,
  ...harvestMethods,
};

export type Events = EngineEvents & SyncEvents & RecorderEvents & HarvestEvents;

export type MethodName = keyof typeof methods;
export type Params<Name extends MethodName> = z.input<(typeof methods)[Name]['params']>;
export type Result<Name extends MethodName> = ResultOf<(typeof methods)[Name]>;

/** The engine as its clients see it, wherever it runs. A failed call rejects with a `ProblemError`. */
export interface Control {
  call<Name extends MethodName>(name: Name, params: Params<Name>): Promise<Result<Name>>;
  /** Returns the function that unsubscribes. */
  on<Name extends keyof Events>(name: Name, listener: (payload: Events[Name]) => void): () => void;
}
