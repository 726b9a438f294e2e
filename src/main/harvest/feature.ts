import type { harvestMethods } from '../../shared/control/harvest.ts';
import type { Feature, FeatureContext } from '../platform/feature.ts';
import type { Supervisor } from './supervisor.ts';

export function createHarvest(context: FeatureContext): Feature<typeof harvestMethods> {
  let loading: Promise<Supervisor> | undefined;
  const supervisor = (): Promise<Supervisor> =>
    (loading ??= import('./supervisor.ts').then(({ Supervisor }) => new Supervisor(context)));
  return {
    handlers: {
      'harvest.list': async () => (await supervisor()).list,
      'harvest.start': async (request) => (await supervisor()).start(request),
      'harvest.resume': async ({ out, ...secrets }) => (await supervisor()).resume(out, secrets),
      'harvest.stop': async ({ out }) => (await supervisor()).stop(out),
      'harvest.forget': async ({ out }) => (await supervisor()).forget(out),
    },
    stop: async () => (await loading)?.stopAll(),
  };
}
