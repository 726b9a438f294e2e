import type { Endpoint } from '../address.ts';
import { asFailure, askOnce, Failure } from '../connection.ts';
import { hangsUpOn } from '../hang-up.ts';
import type { Key } from '../key.ts';
import type { Login } from '../login.ts';
import { isNumber } from './node-link.ts';
import { numberItem } from './value.ts';

/** Redis 7.4 and Valkey 9 let a hash's fields expire. Asking for each field is slow, so INFO is asked if any does. */
export async function mayExpireFields(node: Endpoint, login: Login, hash: Key): Promise<boolean> {
  const ask = async (command: Key[]): Promise<unknown> => {
    const reply = await askOnce(node, login, command).catch(asFailure);
    if (!(reply instanceof Failure)) return reply;
    if (reply.kind === 'error-reply' || (reply.kind === 'broken' && (await hangsUpOn(node, login, command))))
      return undefined;
    throw reply;
  };
  const info = await ask(['INFO', 'keyspace']);
  if (info) return /(subexpiry|keys_with_volatile_items)=[1-9]/.test(String(info));
  return Boolean(await ask(fieldTtlCommand(hash, [Buffer.from('field')])));
}

/** `items` are field and value by turns. */
export function fieldTtlCommand(key: Key, items: Buffer[]): Key[] {
  const fields = items.filter((_, at) => at % 2 === 0);
  return ['HPTTL', key, 'FIELDS', String(fields.length), ...fields];
}

export const isFieldTtls = (reply: unknown): reply is number[] => Array.isArray(reply) && reply.every(isNumber);

/** -1 is a field that stays; -2 one that has gone since it was read. */
export function fieldExpiriesOf(items: Buffer[], ttls: number[]): Buffer[] {
  const now = Date.now();
  return ttls.flatMap((ttl, at) => (ttl === -1 ? [] : [items[2 * at]!, numberItem(now + Math.max(0, ttl))]));
}
