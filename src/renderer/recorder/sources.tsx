import { CalendarDays, ListVideo, Pencil, Plus, RadioTower, RefreshCw, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Source } from '../../shared/control/recorder.ts';
import { loadSummary, sourceRemarks } from '../../shared/texts/recorder-guide.ts';
import {
  Button,
  call,
  confirm,
  formatAge,
  IconButton,
  List,
  Loaded,
  Row,
  Section,
  useNow,
  useQuery,
  useText,
  useTilde,
} from '../kit/index.ts';
import { ChannelsRow } from './channels.tsx';
import { AddNamedGuide, AddSource, ChangeSource } from './source-dialogs.tsx';

const ICONS = { xmltv: CalendarDays, m3u: ListVideo, mirakurun: RadioTower };

function SourceRow({ source }: { source: Source }): JSX.Element {
  const t = useText();
  const now = useNow();
  const [dialog, setDialog] = useState<'change' | 'named'>();
  const close = (): void => setDialog(undefined);
  const { id, kind, zone, encoding, report, loadedAt, problem } = source;
  const location = useTilde()(source.location);
  const remove = async (): Promise<unknown> =>
    (await confirm({
      title: t('Remove this source?', 'この取得元を削除しますか？'),
      detail: t(`${location}: bookings and recordings stay.`, `${location}: 予約と録画は残ります。`),
      action: t('Remove', '削除'),
    })) && call('recorder.removeSource', { id });
  const detail = (
    <>
      {[t(loadSummary(kind, report)), zone, encoding, t(formatAge(loadedAt, now))].filter(Boolean).join(' · ')}
      {[...(problem ? [problem.title] : []), ...sourceRemarks(source, now)].map((remark) => (
        <span class="row-detail">{t(remark)}</span>
      ))}
    </>
  );
  return (
    <Row icon={ICONS[kind]} tone={problem ? 'danger' : 'accent'} title={location} detail={detail}>
      {report.guides.length > 0 && (
        <Button onClick={() => setDialog('named')}>{t('Add its guide…', '番組表を追加…')}</Button>
      )}
      {kind !== 'mirakurun' && (
        <IconButton
          icon={Pencil}
          label={t(`Change ${location}`, `${location} を変更`)}
          onClick={() => setDialog('change')}
        />
      )}
      {dialog === 'named' && <AddNamedGuide source={source} onClose={close} />}
      {dialog === 'change' && <ChangeSource source={source} onClose={close} />}
      <IconButton icon={Trash2} label={t(`Remove ${location}`, `${location} を削除`)} onClick={remove} />
    </Row>
  );
}

export function Sources(): JSX.Element {
  const t = useText();
  const [adding, setAdding] = useState(false);
  const query = useQuery('recorder.sources', {}, ['recorder.changed']);
  const none = query.data?.length === 0;
  const actions = (
    <>
      {!none && (
        <IconButton
          icon={RefreshCw}
          label={t('Refresh now', '今すぐ更新')}
          onClick={() => call('recorder.refresh', {})}
        />
      )}
      <Button icon={Plus} onClick={() => setAdding(true)}>
        {t('Add…', '追加…')}
      </Button>
    </>
  );
  return (
    <Section title={t('Guides and streams', '番組表とストリーム')} actions={actions} padded={none}>
      <Loaded query={query}>
        {(sources) =>
          none ? (
            <p class="muted">{t('None yet.', 'まだありません。')}</p>
          ) : (
            <List>
              {sources.map((source) => (
                <SourceRow key={source.id} source={source} />
              ))}
              <ChannelsRow />
            </List>
          )
        }
      </Loaded>
      {adding && <AddSource onClose={() => setAdding(false)} />}
    </Section>
  );
}
