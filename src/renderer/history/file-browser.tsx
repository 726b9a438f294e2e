import { CalendarClock, ChevronRight, File, Folder, FolderOpen } from 'lucide-preact';
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { fileName } from '../../shared/sync-words.ts';
import { formatBytes } from '../../shared/text.ts';
import { Button, Empty, Loaded, Row, SearchField, useQuery, useSettings, useText, VirtualList } from '../kit/index.ts';
import { byName, matching, ROW_HEIGHT } from './lists.ts';
import { RewindDialog, VersionsDialog } from './restore-dialogs.tsx';

function Entries({
  folder,
  filter,
  onFolder,
}: {
  folder: string;
  filter: string;
  onFolder(path: string): void;
}): JSX.Element {
  const t = useText();
  const query = useQuery('sync.browse', { path: folder }, ['sync.changed']);
  const [file, setFile] = useState<string>();
  const sorted = useMemo(
    () =>
      query.data?.toSorted((one, other) => Number(other.isFolder) - Number(one.isFolder) || byName(one, other)) ?? [],
    [query.data],
  );
  const entries = useMemo(() => matching(sorted, filter, ({ path }) => fileName(path)), [sorted, filter]);
  const empty = (
    <Empty
      icon={FolderOpen}
      title={
        filter
          ? t('No name here matches', '一致する名前はありません')
          : t('This folder is empty', 'このフォルダーは空です')
      }
      detail={t(
        'Choose a synced file to see its earlier versions.',
        '同期済みのファイルを選ぶと、以前のバージョンを表示します。',
      )}
    />
  );
  return (
    <div class="card grow">
      <Loaded query={query}>
        {() =>
          entries.length === 0 ? (
            empty
          ) : (
            <VirtualList label={t('Files', 'ファイル')} items={entries} rowHeight={ROW_HEIGHT}>
              {({ path, isFolder, size }) => (
                <Row
                  key={path}
                  icon={isFolder ? Folder : File}
                  tone={isFolder ? 'accent' : 'neutral'}
                  title={fileName(path)}
                  onClick={() => (isFolder ? onFolder(path) : setFile(path))}
                >
                  {isFolder ? (
                    <ChevronRight class="muted" />
                  ) : (
                    <span class="muted small numbers">{formatBytes(size)}</span>
                  )}
                </Row>
              )}
            </VirtualList>
          )
        }
      </Loaded>
      {file && <VersionsDialog path={file} onClose={() => setFile(undefined)} />}
    </div>
  );
}

export function FileBrowser(): JSX.Element {
  const t = useText();
  const top = fileName(useSettings()['sync.folder']);
  const [folder, setFolder] = useState('');
  const [filter, setFilter] = useState('');
  const [rewinding, setRewinding] = useState(false);
  const parts = folder ? folder.split('/') : [];
  const enter = (path: string): void => {
    setFolder(path);
    setFilter('');
  };
  return (
    <>
      <div class="inline">
        <SearchField label={t('Filter by name', '名前で絞り込む')} value={filter} onChange={setFilter} />
        <Button icon={CalendarClock} onClick={() => setRewinding(true)}>
          {t('Rewind folder…', 'フォルダーを巻き戻す…')}
        </Button>
      </div>
      <nav class="crumbs" aria-label={t('Folder', 'フォルダー')}>
        {[top, ...parts].map((name, depth) => (
          <>
            {depth > 0 && <ChevronRight class="muted" />}
            <Button kind="quiet" onClick={() => enter(parts.slice(0, depth).join('/'))}>
              {name}
            </Button>
          </>
        ))}
      </nav>
      <Entries key={folder} folder={folder} filter={filter} onFolder={enter} />
      {rewinding && <RewindDialog path={folder} name={parts.at(-1) ?? top} onClose={() => setRewinding(false)} />}
    </>
  );
}
