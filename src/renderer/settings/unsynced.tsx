import { CircleCheck, EyeOff, TriangleAlert } from 'lucide-preact';
import type { JSX } from 'preact';
import type { Unsynced } from '../../shared/control/sync.ts';
import { fileName, folderOf, someOf } from '../../shared/sync-words.ts';
import { counted } from '../../shared/text.ts';
import { Dialog, Empty, Loaded, Note, reveal, Row, ShortList, useQuery, useSettings, useText } from '../kit/index.ts';

const isAtRisk = ({ code }: Unsynced): boolean => code === 'only-copy' || code === 'unchecked';

/** Warns that deleting a left-out folder here would lose files. It lists the server, so show it only if there is one. */
export function OnlyCopies(): JSX.Element | null {
  const t = useText();
  const { data = [] } = useQuery('sync.ignored', {}, ['settings']);
  const withCode = (wanted: string): string[] => data.flatMap(({ code, path }) => (code === wanted ? path : []));
  const [onlyCopies, unchecked] = [withCode('only-copy'), withCode('unchecked')];
  if (onlyCopies.length + unchecked.length === 0) return null;
  const names = t(someOf(onlyCopies.length > 0 ? onlyCopies : unchecked));
  return (
    <Note
      tone="warning"
      title={
        onlyCopies.length > 0
          ? t(
              `Left-out folders hold the only copy of ${counted(onlyCopies.length, 'file')}`,
              `除外フォルダーに、ここにしかないファイルが ${onlyCopies.length} 件あります`,
            )
          : t(
              'Left-out folders may hold the only copy of some files',
              '除外フォルダーに、ここにしかないファイルがあるかもしれません',
            )
      }
      detail={
        onlyCopies.length > 0
          ? t(
              `Deleting such a folder would lose what the server does not have: ${names}`,
              `サーバーにはないため、ここで削除すると失われます: ${names}`,
            )
          : t(`The server cannot be reached to check: ${names}`, `サーバーに接続できず、確認できません: ${names}`)
      }
    />
  );
}

export function UnsyncedDialog({ onClose }: { onClose(): void }): JSX.Element {
  const t = useText();
  const folder = useSettings()['sync.folder'];
  const query = useQuery('sync.ignored', {}, ['settings', 'sync.changed']);
  return (
    <Dialog title={t('What is not synced', '同期されていないもの')} onClose={onClose}>
      <div class="card">
        <Loaded query={query}>
          {(entries) =>
            entries.length === 0 ? (
              <Empty icon={CircleCheck} title={t('Nothing is ignored or left out', '同期対象外のものはありません')} />
            ) : (
              <ShortList items={entries.toSorted((one, other) => Number(isAtRisk(other)) - Number(isAtRisk(one)))}>
                {(entry) => (
                  <Row
                    icon={isAtRisk(entry) ? TriangleAlert : EyeOff}
                    tone={isAtRisk(entry) ? 'warning' : 'neutral'}
                    title={fileName(entry.path)}
                    detail={[t(entry.reason), folderOf(entry.path)].filter(Boolean).join(' · ')}
                    onClick={() => reveal(`${folder}/${entry.path}`)}
                  />
                )}
              </ShortList>
            )
          }
        </Loaded>
      </div>
    </Dialog>
  );
}
