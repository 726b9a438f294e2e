import type { Problem } from '../problem.ts';
import { type Text, text } from '../text.ts';

// What the wording of sync's problems is put together from.

export type Side = 'local' | 'server';

export const where = (side: Side): Text =>
  side === 'local' ? text('on this computer', 'このコンピューター') : text('on the server', 'サーバー');
export const because = (cause: string): string => (cause ? ` (${cause})` : '');
export const problem = (code: string, title: Text, remedy: Text, path?: string): Problem => ({
  code,
  title,
  remedy,
  path,
});
export const badInput = (code: string, title: Text, remedy: Text): Problem => ({ code, title, remedy, badInput: true });
