import { ChevronDown, ChevronRight } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { fileName } from '../../shared/sync-words.ts';
import { call, IconButton, Loaded, useQuery, useSettings, useText } from '../kit/index.ts';
import { SaveDialog } from './save-dialog.tsx';
import { OnlyCopies } from './unsynced.tsx';

interface TreeProps {
  path: string;
  leftOut: string[];
  onChange(leftOut: string[]): void;
}

const isInside = (path: string, folder: string): boolean => path.startsWith(`${folder}/`);

function Branch({ path, leftOut, onChange }: TreeProps): JSX.Element {
  const t = useText();
  const [open, setOpen] = useState(false);
  const name = fileName(path);
  const parentLeftOut = leftOut.some((folder) => isInside(path, folder));
  const wanted = !parentLeftOut && !leftOut.includes(path);
  const others = leftOut.filter((folder) => folder !== path && !isInside(folder, path));
  return (
    <li>
      <div class="inline">
        <IconButton
          icon={open ? ChevronDown : ChevronRight}
          label={open ? t(`Collapse ${name}`, `${name} を閉じる`) : t(`Expand ${name}`, `${name} を開く`)}
          onClick={() => setOpen(!open)}
        />
        <label class="inline grow">
          <input
            type="checkbox"
            checked={wanted}
            indeterminate={wanted && others.length < leftOut.length}
            disabled={parentLeftOut}
            onChange={() => onChange(wanted ? [...others, path] : others)}
          />
          <span class="truncate">{name}</span>
        </label>
      </div>
      {open && <Subfolders path={path} leftOut={leftOut} onChange={onChange} />}
    </li>
  );
}

function Subfolders({ path, leftOut, onChange }: TreeProps): JSX.Element {
  const t = useText();
  const query = useQuery('sync.browse', { path }, ['sync.changed']);
  return (
    <Loaded query={query}>
      {(entries) => {
        const folders = entries
          .flatMap((entry) => (entry.isFolder ? entry.path : []))
          .sort(new Intl.Collator().compare);
        return (
          <ul>
            {folders.map((folder) => (
              <Branch key={folder} path={folder} leftOut={leftOut} onChange={onChange} />
            ))}
            {folders.length === 0 && (
              <li class="no-folders muted">{t('No folders inside', 'フォルダーはありません')}</li>
            )}
          </ul>
        );
      }}
    </Loaded>
  );
}

export function FoldersDialog({ onClose }: { onClose(): void }): JSX.Element {
  const t = useText();
  const saved = useSettings()['sync.exclude'];
  const [value, setValue] = useState<string[]>();
  return (
    <SaveDialog
      title={t('Folders on this computer', 'このコンピューターに置くフォルダー')}
      explanation={t(
        'A folder without a tick is not synced here. The server keeps what it has, but what you add or change in it here exists only here.',
        'チェックを外したフォルダーは、ここでは同期されません。サーバーにあるものは残りますが、ここで追加・変更したものは、ここにしかありません。',
      )}
      onSave={value && (() => call('settings.set', { key: 'sync.exclude', value }))}
      onClose={onClose}
    >
      {saved.length > 0 && <OnlyCopies />}
      <div class="card folder-tree">
        <Subfolders path="" leftOut={value ?? saved} onChange={setValue} />
      </div>
    </SaveDialog>
  );
}
