import * as z from 'zod';
import { PLACEHOLDER, splitCommand } from './recorder-command.ts';

const PROGRAMME_VALUES = ['title', 'channel', 'channelName', 'service', 'start', 'stop'];

function command(values: string[]): z.ZodDefault<z.ZodString> {
  const known = [...values, ...PROGRAMME_VALUES];
  return z
    .string()
    .trim()
    .refine((line) => splitCommand(line), { error: 'expected a command whose quotes are closed, or a JSON array' })
    .refine((line) => [...line.matchAll(PLACEHOLDER)].every(([, name]) => known.includes(name!)), {
      error: `expected only these values: ${known.map((name) => `{${name}}`).join(' ')}`,
    })
    .default('');
}

/** A token is sent there, so plain HTTP is only for this computer. */
const apiAddress = z
  .string()
  .trim()
  .regex(/^$|^https:\/\/[^\s/@]+\/?$|^http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?\/?$/i, {
    error: 'expected an address such as https://mastodon.example',
  });

const token = z
  .string()
  .trim()
  .regex(/^[!-~]*$/, { error: 'expected a token without spaces' })
  .default('')
  .meta({ secret: true });

export const recorderSettings = {
  'recorder.marginSeconds': z.number().min(0).max(3600).default(10),
  /** Empty is the user's videos folder. */
  'recorder.folder': z
    .string()
    .trim()
    .regex(/^$|^\/|^~(\/|$)/, { error: 'expected an absolute path, or one that starts with ~/' })
    .default(''),
  'recorder.saveToSyncedFolder': z.boolean().default(false),
  'recorder.command': command(['output', 'seconds', 'url']),
  'recorder.afterCommand': command(['file', 'state']),
  /** How many recordings may run at once; 0 leaves it to the tuner server, and sets no limit on streams. */
  'recorder.tuners': z.int().min(0).max(100).default(0),
  'recorder.stallSeconds': z.number().min(1).max(600).default(20),
  'recorder.minFreeMB': z.int().min(0).default(500),
  'recorder.keepAwake': z.boolean().default(true),
  'recorder.refreshHours': z.number().min(0.1).max(168).default(6),
  /** Makes this the one device that answers record.txt in the synced folder. */
  'recorder.takeRequests': z.boolean().default(false),
  'recorder.pollSeconds': z.number().min(1).max(3600).default(60),
  'recorder.mastodonUrl': apiAddress.default(''),
  'recorder.mastodonToken': token,
  'recorder.mastodonReply': z.boolean().default(false),
  'recorder.xUrl': apiAddress.default('https://api.x.com'),
  /** A user name, or a numeric id. */
  'recorder.xUser': z
    .string()
    .trim()
    .regex(/^$|^@?\w{1,20}$/, { error: 'expected a user name such as @name, or a numeric id' })
    .default(''),
  'recorder.xToken': token,
};
