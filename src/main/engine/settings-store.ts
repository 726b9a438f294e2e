import Conf from 'conf';
import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import * as z from 'zod';
import { messageOf, type Problem, ProblemError } from '../../shared/problem.ts';
import { type SettingKey, type Settings, settingsSchema } from '../../shared/settings/index.ts';
import { pairingSettings } from '../../shared/settings/sync.ts';
import { type Text, verbatim } from '../../shared/text.ts';
import { newerFormat, unknownSetting } from '../../shared/texts/engine.ts';
import * as texts from '../../shared/texts/settings.ts';
import type { SettingsAccess } from '../platform/feature.ts';
import type { Home } from '../platform/home.ts';
import { nearestSetting, patternsAmong } from './settings-slips.ts';

const FORMAT_VERSION = 1;
const MASK = '********';

const isSetting = (key: string): key is SettingKey => Object.hasOwn(settingsSchema.shape, key);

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

function damageOf(error: unknown): Text {
  if (error instanceof z.ZodError) return texts.badStoredValue(error.issues[0]!);
  return error instanceof SyntaxError ? texts.notJson(error.message) : verbatim(messageOf(error));
}

export class SettingsStore implements SettingsAccess {
  current: Settings;
  private readonly file: Conf;
  private readonly strayKeys: string[];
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
      if (Number(this.file.get('version')) > FORMAT_VERSION) throw new ProblemError(newerFormat(this.file.path));
      const stored = this.file.store;
      this.current = settingsSchema.parse(stored);
      this.strayKeys = Object.keys(stored).filter((key) => key !== 'version' && !isSetting(key));
    } catch (error) {
      if (error instanceof ProblemError) throw error;
      throw new ProblemError(texts.damagedSettings(join(home.device, 'settings.json'), damageOf(error)));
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
    if (!isSetting(key)) throw new ProblemError(unknownSetting(key));
    if (key in pairingSettings) throw new ProblemError(texts.pairingSetting(key));
    const schema: z.ZodType = settingsSchema.shape[key];
    if (schema.meta()?.secret && String(value).includes(MASK)) throw new ProblemError(texts.maskedSecret(key));
    const attempts = readings(value).map((reading) => schema.safeParse(reading));
    const accepted = attempts.find((attempt) => attempt.success);
    if (!accepted) {
      const issues = attempts.flatMap((attempt) => attempt.error?.issues ?? []);
      const telling = issues.find((issue) => issue.code !== 'invalid_type');
      throw new ProblemError(texts.badSetting(key, value, telling));
    }
    if (key === 'sync.exclude') this.refuseNewPatterns(accepted.data as string[]);
    this.update({ [key]: accepted.data });
  }

  /** What is stored but has no effect. It does not keep the settings from opening, as version 0.1.0 let it pass. */
  slips(): Problem[] {
    return [
      ...this.strayKeys.map((key) => texts.straySetting(this.file.path, key, nearestSetting(key))),
      ...patternsAmong(this.current['sync.exclude'], this.current).map(texts.patternAsFolder),
    ];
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

  private refuseNewPatterns(folders: string[]): void {
    const added = folders.filter((folder) => !this.current['sync.exclude'].includes(folder));
    const [pattern] = patternsAmong(added, this.current);
    if (pattern) throw new ProblemError(texts.patternAsFolder(pattern));
  }
}
