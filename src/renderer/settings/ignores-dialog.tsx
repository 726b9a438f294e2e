import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { mergePatterns } from '../../shared/ignore-merge.ts';
import { call, Loaded, TextArea, useQuery, useText } from '../kit/index.ts';
import { SaveDialog } from './save-dialog.tsx';

export function IgnoresDialog({ onClose }: { onClose(): void }): JSX.Element {
  const t = useText();
  const query = useQuery('sync.getIgnores', {}, ['sync.changed']);
  const [edit, setEdit] = useState<{ patterns: string; basedOn: string }>();
  return (
    <SaveDialog
      title={t('Ignored files', '無視するファイル')}
      explanation={t(
        'One pattern a line, as in .gitignore. Editors’ swap files, partial downloads and system litter are ignored already.',
        '.gitignore と同じ書式で、1 行に 1 つ指定します。エディターの一時ファイル、ダウンロード途中のファイルなどは最初から無視されます。',
      )}
      onSave={edit && (() => call('sync.setIgnores', edit))}
      onClose={onClose}
    >
      <Loaded query={query}>
        {(saved) => (
          <TextArea
            label={t('Patterns', 'パターン')}
            value={edit ? mergePatterns(edit.basedOn, edit.patterns, saved) : saved}
            onChange={(patterns) => setEdit({ patterns, basedOn: saved })}
            rows={9}
            placeholder={'node_modules/\n*.iso'}
          />
        )}
      </Loaded>
    </SaveDialog>
  );
}
