import Conf from 'conf';
import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import { z } from 'zod';
import { messageOf, ProblemError } from '../../shared/problem.ts';
import { type SettingKey, type Settings, settingsSchema } from '../../shared/settings/index.ts';
import { pairingSettings } from '../../shared/settings/sync.ts';
import * as texts from '../../shared/texts/engine.ts';
import type { SettingsAccess } from '../platform/feature.ts';
import type { Home } from '../platform/home.ts';

const FORMAT_VERSION = 1;
const MASK = '********';

/** What typed text may stand for, in order of preference: itself, a JSON value, a word, a switch, a list. */
function readings(value: unknown): unknown[] {
  if (typeof value !== 'string') return [value];
  const word = value.normalize('NFKC').trim().toLowerCase();
  const number = /^-?\d+$/.test(word) ? Number(word) : value;
  const list = value.split(',').map((item) => item.trim());
  const others = [word, number, z.stringbool().safeParse(word).data ?? value, list.filter(Boolean)];
  try {
    return [value, JSON.parse(value), ...others];
  } catch {
    return [value, ...others];
  }
}

export class SettingsStore implements SettingsAccess {
  current: Settings;
  private readonly file: Conf;
  private readonly changes = new EventEmitter();

  constructor(home: Home) {
    try {
      this.file = new Conf({
        cwd: home.device,
        configName: 'settings',
        configFileMode: 0o600,
        accessPropertiesByDotNotation: false,
        deserialize: (json) => JSON.parse(json.trim()),
      });
      if (Number(this.file.get('version')) > FORMAT_VERSION) throw new ProblemError(texts.newerFormat(this.file.path));
      this.current = settingsSchema.parse(this.file.store);
    } catch (error) {
      if (error instanceof ProblemError) throw error;
      const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
      throw new ProblemError(texts.damagedSettings(join(home.device, 'settings.json'), cause));
    }
  }

  update(changes: Partial<Settings>): void {
    const before = this.current;
    const now = settingsSchema.parse({ ...before, ...changes });
    this.file.set({ version: FORMAT_VERSION, ...changes });
    this.current = now;
    this.changes.emit('change', now, before);
  }

  /** Sets one value that came from a user. */
  set(key: string, value: unknown): void {
    if (!Object.hasOwn(settingsSchema.shape, key)) throw new ProblemError(texts.unknownSetting(key));
    if (key in pairingSettings) throw new ProblemError(texts.pairingSetting(key));
    const schema: z.ZodType = settingsSchema.shape[key as SettingKey];
    if (schema.meta()?.secret && String(value).includes(MASK)) {
      throw new ProblemError(texts.badSetting(key, 'expected the secret itself, not the asterisks that hide it'));
    }
    const attempts = readings(value).map((reading) => schema.safeParse(reading));
    const accepted = attempts.find((attempt) => attempt.success);
    if (accepted) return this.update({ [key]: accepted.data });
    const issues = attempts.flatMap((attempt) => attempt.error?.issues ?? []);
    const telling = issues.find((issue) => issue.code !== 'invalid_type') ?? issues[0];
    throw new ProblemError(texts.badSetting(key, telling?.message ?? ''));
  }

  masked(): Settings {
    const isSecret = (key: string): boolean => Boolean(settingsSchema.shape[key as SettingKey].meta()?.secret);
    const entries = Object.entries(this.current).map(([key, value]) => [key, value && isSecret(key) ? MASK : value]);
    return Object.fromEntries(entries) as Settings;
  }

  onChange(listener: (now: Settings, before: Settings) => void): () => void {
    this.changes.on('change', listener);
    return () => this.changes.off('change', listener);
  }
}
