import type { harvestMethods } from '../../shared/control/harvest.ts';
import type { Feature, FeatureContext } from '../platform/feature.ts';

export function createHarvest(context: FeatureContext): Feature<typeof harvestMethods> {
  return { handlers: {}, stop: () => context.log.debug('Stopped.') };
}
