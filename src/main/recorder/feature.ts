import type { recorderMethods } from '../../shared/control/recorder.ts';
import type { Feature, FeatureContext } from '../platform/feature.ts';

export function createRecorder(context: FeatureContext): Feature<typeof recorderMethods> {
  return { handlers: {}, stop: () => context.log.debug('Stopped.') };
}
