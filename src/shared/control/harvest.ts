export const harvestMethods = {};

export type HarvestEvents = Record<never, never>;
