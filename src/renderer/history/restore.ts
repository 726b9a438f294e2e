import type { Params } from '../../shared/control/index.ts';
import { fileCount, fileName } from '../../shared/sync-words.ts';
import { call, toastOutcome, useText } from '../kit/index.ts';

/** Returns a function that restores, and says what came back. */
export function useRestore(): (what: Params<'sync.restore'>) => Promise<void> {
  const t = useText();
  return async (what) => {
    const { restored, left } = await call('sync.restore', what);
    const name = restored.length === 1 ? fileName(restored[0]!) : t(fileCount(restored.length));
    toastOutcome(
      restored.length + left.length > 0
        ? t(`Restored ${name}`, `${name} を復元しました`)
        : t('Nothing needed restoring', '復元が必要なファイルはありませんでした'),
      left,
    );
  };
}
