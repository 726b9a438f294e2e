import * as z from 'zod';

const relativeFolder = z
  .string()
  .transform((folder) =>
    folder
      .trim()
      .replace(/^\.\/|\/+$/g, '')
      .normalize('NFC'),
  )
  .refine((folder) => folder.split('/').every((part) => !['', '.', '..'].includes(part)));

/** These four say which folder is paired with which server. Only `sync.init` changes them, after testing them. */
export const pairingSettings = {
  'sync.server': z.string().default(''),
  'sync.folder': z.string().default(''),
  'sync.identity': z.string().default(''),
  'sync.device': z.string().default(''),
};

export const syncSettings = {
  ...pairingSettings,
  'sync.deletions': z.enum(['keep', 'mirror']).default('mirror'),
  'sync.paused': z.boolean().default(false),
  /** Folders that this device leaves out. */
  'sync.exclude': z.array(relativeFolder).default([]),
  /** Kilobytes a second in each direction; 0 is no limit. */
  'sync.bandwidthKBps': z.int().min(0).default(0),
  'sync.historyDays': z.int().min(1).max(36_500).default(30),
};
