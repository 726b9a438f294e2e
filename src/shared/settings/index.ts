import * as z from 'zod';
import { recorderSettings } from './recorder.ts';
import { syncSettings } from './sync.ts';

/** Every setting, under the name that `syncbox config` uses. Mark a secret with `.meta({ secret: true })`. */
export const settingsSchema = z.object({
  language: z.enum(['system', 'en', 'ja']).default('system'),
  ...syncSettings,
  ...recorderSettings,
});

export type Settings = z.output<typeof settingsSchema>;
export type SettingKey = keyof Settings;
