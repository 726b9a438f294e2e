import { Clock, History } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { fileName } from '../../shared/sync-words.ts';
import { formatBytes } from '../../shared/text.ts';
import {
  Button,
  Card,
  Dialog,
  Empty,
  formatTime,
  List,
  Loaded,
  ProblemNote,
  Row,
  useAction,
  useQuery,
  useText,
} from '../kit/index.ts';
import { useRestore } from './restore.ts';

const HOUR_MS = 3_600_000;

export function VersionsDialog({ path, onClose }: { path: string; onClose(): void }): JSX.Element {
  const t = useText();
  const restore = useRestore();
  const query = useQuery('sync.history', { path }, ['sync.changed']);
  const newest = query.data?.[0]?.version;
  const none = (
    <Empty
      icon={History}
      title={t('No earlier versions', '以前のバージョンはありません')}
      detail={t('One is kept each time this file changes.', 'このファイルが変更されるたびに保存されます。')}
    />
  );
  return (
    <Dialog title={fileName(path)} onClose={onClose}>
      <p class="muted">
        {t('Restoring keeps the current version in history too.', '復元しても、現在の内容は履歴に残ります。')}
      </p>
      <Card>
        <Loaded query={query}>
          {(versions) =>
            versions.length === 0 ? (
              none
            ) : (
              <List>
                {versions.map(({ version, time, isRemoved, device, size }) => (
                  <Row
                    key={version}
                    icon={Clock}
                    title={
                      isRemoved
                        ? t(`Removed ${formatTime(time).en}`, `${formatTime(time).ja} に削除`)
                        : t(`Replaced ${formatTime(time).en}`, `${formatTime(time).ja} に置き換え`)
                    }
                    detail={[device, formatBytes(size)].filter(Boolean).join(' · ')}
                  >
                    <Button onClick={() => restore({ path, version, newest }).then(onClose).finally(query.reload)}>
                      {t('Restore', '復元')}
                    </Button>
                  </Row>
                ))}
              </List>
            )
          }
        </Loaded>
      </Card>
    </Dialog>
  );
}

/** The local time in the form that a `datetime-local` field takes. */
const fieldTime = (time: number): string => new Date(time).toLocaleString('sv').replace(' ', 'T').slice(0, 16);

export function RewindDialog({ path, name, onClose }: { path: string; name: string; onClose(): void }): JSX.Element {
  const t = useText();
  const restore = useRestore();
  const { run, busy, problem } = useAction();
  const [time, setTime] = useState(fieldTime(Date.now() - HOUR_MS));
  const rewind = (): unknown => run(() => restore({ path, asOf: new Date(time).toISOString() }).then(onClose));
  const actions = (
    <>
      <Button onClick={onClose}>{t('Cancel', 'キャンセル')}</Button>
      <Button kind="primary" busy={busy} disabled={!time} onClick={rewind}>
        {t('Rewind', '巻き戻す')}
      </Button>
    </>
  );
  return (
    <Dialog title={t(`Rewind ${name}`, `${name} を巻き戻す`)} onClose={onClose} actions={actions}>
      <p class="muted">
        {t(
          'Files changed or removed since then come back as they were, on every computer. What they replace stays in history.',
          'この日時より後に変更・削除されたファイルが、すべてのコンピューターで当時の内容に戻ります。置き換えられる内容は履歴に残ります。',
        )}
      </p>
      <input
        class="input"
        type="datetime-local"
        aria-label={t('As of', '日時')}
        value={time}
        max={fieldTime(Date.now())}
        onInput={(event) => setTime(event.currentTarget.value)}
      />
      <ProblemNote problem={problem} />
    </Dialog>
  );
}
