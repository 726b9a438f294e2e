import { FileX, FolderInput, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { fileName, folderOf } from '../../shared/sync-words.ts';
import { formatBytes } from '../../shared/text.ts';
import {
  Badge,
  Button,
  Empty,
  formatTime,
  IconButton,
  Loaded,
  Row,
  SearchField,
  useQuery,
  useText,
  VirtualList,
} from '../kit/index.ts';
import { matching, ROW_HEIGHT } from './lists.ts';
import { useRestore } from './restore.ts';

export function RemovedFiles(): JSX.Element {
  const t = useText();
  const restore = useRestore();
  const query = useQuery('sync.removed', {}, ['sync.changed']);
  const [filter, setFilter] = useState('');
  const removed = useMemo(() => matching(query.data ?? [], filter, ({ path }) => path), [query.data, filter]);
  const bringBack = (path: string, removedAt?: string): Promise<void> =>
    restore({ path, removedAt }).finally(query.reload);
  const empty = (
    <Empty
      icon={Trash2}
      title={
        filter
          ? t('No removed file matches', '一致するファイルはありません')
          : t('Nothing has been removed', '削除されたファイルはありません')
      }
      detail={t(
        'Deleted files wait here, in case you want them back.',
        '削除したファイルは、復元できるようここに残ります。',
      )}
    />
  );
  return (
    <>
      <SearchField label={t('Filter by name', '名前で絞り込む')} value={filter} onChange={setFilter} />
      <div class="card grow">
        <Loaded query={query}>
          {() =>
            removed.length === 0 ? (
              empty
            ) : (
              <VirtualList label={t('Removed files', '削除されたファイル')} items={removed} rowHeight={ROW_HEIGHT}>
                {({ path, time, size, onlyHere }) => {
                  const folder = folderOf(path);
                  return (
                    <Row
                      key={path}
                      icon={FileX}
                      title={fileName(path)}
                      detail={[
                        t(`Removed ${formatTime(time).en}`, `${formatTime(time).ja} に削除`),
                        formatBytes(size),
                        folder,
                      ]
                        .filter(Boolean)
                        .join(' · ')}
                    >
                      {onlyHere && <Badge>{t('Deleted only here', 'ここだけで削除')}</Badge>}
                      {folder && (
                        <IconButton
                          icon={FolderInput}
                          label={t(`Restore all of ${folder}`, `${folder} 全体を復元`)}
                          onClick={() => bringBack(folder)}
                        />
                      )}
                      <Button onClick={() => bringBack(path, time)}>{t('Restore', '復元')}</Button>
                    </Row>
                  );
                }}
              </VirtualList>
            )
          }
        </Loaded>
      </div>
    </>
  );
}
