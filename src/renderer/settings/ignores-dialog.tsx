import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { call, Loaded, TextArea, useQuery, useText } from '../kit/index.ts';
import { SaveDialog } from './save-dialog.tsx';

export function IgnoresDialog({ onClose }: { onClose(): void }): JSX.Element {
  const t = useText();
  const query = useQuery('sync.getIgnores', {});
  const [patterns, setPatterns] = useState<string>();
  return (
    <SaveDialog
      title={t('Ignored files', '無視するファイル')}
      explanation={t(
        'One pattern a line, as in .gitignore. Editors’ swap files, partial downloads and system litter are ignored already.',
        '.gitignore と同じ書式で、1 行に 1 つ指定します。エディターの一時ファイル、ダウンロード途中のファイルなどは最初から無視されます。',
      )}
      onSave={patterns === undefined ? undefined : () => call('sync.setIgnores', { patterns })}
      onClose={onClose}
    >
      <Loaded query={query}>
        {(saved) => (
          <TextArea
            label={t('Patterns', 'パターン')}
            value={patterns ?? saved}
            onChange={setPatterns}
            rows={9}
            placeholder={'node_modules/\n*.iso'}
          />
        )}
      </Loaded>
    </SaveDialog>
  );
}
