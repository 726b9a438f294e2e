import { ArrowDown, ArrowUp, Inbox, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import type { SyncStatus } from '../../shared/control/sync.ts';
import { describeChange, fileName, folderOf } from '../../shared/sync-words.ts';
import {
  Empty,
  formatAge,
  List,
  Loaded,
  reveal,
  Row,
  Section,
  showTab,
  useNow,
  useQuery,
  useText,
} from '../kit/index.ts';

const SHOWN = 30;

export function RecentFiles({ status }: { status: SyncStatus }): JSX.Element | null {
  const { folder, pending, transfers } = status;
  const t = useText();
  const now = useNow();
  const query = useQuery('sync.activity', { limit: SHOWN }, ['sync.activity']);
  // The first files are on their way, which the status above shows.
  if (query.data?.length === 0 && pending + transfers.length > 0) return null;
  const empty = (
    <Empty
      icon={Inbox}
      title={t('Nothing has moved yet', 'まだ何も同期されていません')}
      detail={t(
        'Put a file in the folder, and it shows up here and on your other computers.',
        'フォルダーにファイルを入れると、ここと、ほかのコンピューターに現れます。',
      )}
    />
  );
  return (
    <Section title={t('Recent files', '最近のファイル')}>
      <Loaded query={query}>
        {(recent) =>
          recent.length === 0 ? (
            empty
          ) : (
            <List>
              {recent.map((entry) => {
                const [removed, received] = [entry.change === 'removed', entry.direction === 'down'];
                return (
                  <Row
                    icon={removed ? Trash2 : received ? ArrowDown : ArrowUp}
                    tone={received && !removed ? 'accent' : 'neutral'}
                    title={fileName(entry.path)}
                    detail={[t(describeChange(entry)), folderOf(entry.path)].filter(Boolean).join(' · ')}
                    onClick={() => (removed ? showTab('history/removed') : reveal(`${folder}/${entry.path}`))}
                  >
                    <time class="muted small" dateTime={entry.time}>
                      {t(formatAge(entry.time, now))}
                    </time>
                  </Row>
                );
              })}
            </List>
          )
        }
      </Loaded>
    </Section>
  );
}
