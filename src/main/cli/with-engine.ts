import type { Control } from '../../shared/control/index.ts';
import { connectToEngine } from '../engine/control-client.ts';
import { openHome } from '../platform/home.ts';
import { printProblem, useLanguage } from './terminal.ts';

/** Runs a command against the running engine or, with none, against one made in this process. */
export async function withEngine<T>(command: (engine: Control) => Promise<T>): Promise<T> {
  const home = openHome();
  const engine = (await connectToEngine(home)) ?? new (await import('../engine/engine.ts')).Engine(home);
  try {
    const [{ language }, slips] = await Promise.all([
      engine.call('settings.get', {}),
      // An engine of version 0.1.0 may still be running, and does not know this call.
      engine.call('settings.slips', {}).catch(() => []),
    ]);
    useLanguage(language);
    slips.forEach(printProblem);
    return await command(engine);
  } finally {
    await engine.close();
  }
}
