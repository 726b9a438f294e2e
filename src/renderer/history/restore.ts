import type { Params } from '../../shared/control/index.ts';
import { fileCount, fileName } from '../../shared/sync-words.ts';
import { call, toast, useText } from '../kit/index.ts';

/** Returns a function that restores, and says what came back. */
export function useRestore(): (what: Params<'sync.restore'>) => Promise<void> {
  const t = useText();
  return async (what) => {
    const { restored } = await call('sync.restore', what);
    const name = restored.length === 1 ? fileName(restored[0]!) : t(fileCount(restored.length));
    toast(
      restored.length > 0
        ? t(`Restored ${name}`, `${name} を復元しました`)
        : t('Nothing needed restoring', '復元が必要なファイルはありませんでした'),
    );
  };
}
