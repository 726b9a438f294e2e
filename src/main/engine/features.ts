import type { Feature, FeatureContext } from '../platform/feature.ts';

type Loader = (context: FeatureContext) => Promise<Feature<Record<never, never>>>;

/** Loaded on first use, so that a CLI command pays only for its own feature. */
export const featureLoaders: Record<string, Loader> = {
  sync: async (context) => (await import('../sync/feature.ts')).createSync(context),
  recorder: async (context) => (await import('../recorder/feature.ts')).createRecorder(context),
  harvest: async (context) => (await import('../harvest/feature.ts')).createHarvest(context),
};
