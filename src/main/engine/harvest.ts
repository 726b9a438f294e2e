import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Language } from '../../shared/text.ts';
import { openHome } from '../platform/home.ts';

// `syncbox harvest` runs its job itself, with its own input and environment, whether or not an engine is running.
export { runHarvest, streamHarvest } from '../harvest/job.ts';

/** The one setting that a harvest heeds. Loading the settings store would take a fifth of a million-key job's time. */
export function languageSetting(): Language | 'system' {
  try {
    const { language } = JSON.parse(readFileSync(join(openHome().device, 'settings.json'), 'utf8').trim());
    return language === 'en' || language === 'ja' ? language : 'system';
  } catch {
    return 'system';
  }
}
