import { redact } from '../redact.ts';
import type { StoredReport } from './types.ts';

/** Too plain to be a password. */
const PLAIN_FILE = /^[a-z_-]{1,24}\d{0,3}\.xml(\.gz)?$/i;

/** The guides that a playlist names. A comma that no address follows is part of one. */
export function guideAddressesOf({ guideAddress = '' }: StoredReport): string[] {
  const addresses = guideAddress.split(/[\s,;|]+(?=https?:\/\/)/i).map((one) => one.replace(/^\s+|[\s,;|]+$/g, ''));
  return [...new Set(addresses.filter((one) => /^https?:\/\//i.test(one) && URL.canParse(one)))];
}

/** As `redact`, but keeps a plain file name, by which one provider's guides can be told apart. */
export function shownAddress(address: string): string {
  const { origin, pathname, href } = new URL(address);
  const name = pathname.split('/').at(-1)!;
  if (!PLAIN_FILE.test(name)) return redact(href);
  return href === `${origin}/${name}` ? href : `${origin}/…/${name}`;
}
