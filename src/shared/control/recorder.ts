export const recorderMethods = {};

export type RecorderEvents = Record<never, never>;
