import { CalendarDays, ListVideo, Plus, RadioTower, RefreshCw, Trash2 } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Source, SourceKind } from '../../shared/control/recorder.ts';
import { loadSummary, sourceRemarks } from '../../shared/texts/recorder-guide.ts';
import {
  Button,
  call,
  confirm,
  Field,
  formatAge,
  IconButton,
  List,
  Loaded,
  PathField,
  Row,
  Section,
  Segmented,
  Select,
  TextField,
  useNow,
  useQuery,
  useText,
  useTilde,
} from '../kit/index.ts';
import { SaveDialog } from '../settings/save-dialog.tsx';

const ICONS = { xmltv: CalendarDays, m3u: ListVideo, mirakurun: RadioTower };

function AddSource({ onClose }: { onClose(): void }): JSX.Element {
  const t = useText();
  const [kind, setKind] = useState<SourceKind>('xmltv');
  const [location, setLocation] = useState('');
  const [zone, setZone] = useState('');
  const explanations = {
    xmltv: t('An XMLTV guide says what is on, and when.', 'XMLTV の番組表は、いつ何が放送されるかを伝えます。'),
    m3u: t("An M3U playlist gives each channel's stream.", 'M3U プレイリストは、各チャンネルのストリームを伝えます。'),
    mirakurun: t(
      'A Mirakurun or mirakc server gives both guide and streams.',
      'Mirakurun や mirakc は、番組表とストリームの両方を提供します。',
    ),
  };
  const kinds: { value: SourceKind; label: string }[] = [
    { value: 'xmltv', label: t('Guide', '番組表') },
    { value: 'm3u', label: t('Playlist', 'プレイリスト') },
    { value: 'mirakurun', label: t('Tuner server', 'チューナーサーバー') },
  ];
  const zones = [
    { value: '', label: 'UTC' },
    ...Intl.supportedValuesOf('timeZone').map((name) => ({ value: name, label: name })),
  ];
  const save = (): Promise<unknown> =>
    call('recorder.addSource', { kind, location, zone: kind === 'xmltv' && zone ? zone : undefined });
  return (
    <SaveDialog
      title={t('Add a source', '取得元を追加')}
      explanation={explanations[kind]}
      onSave={location.trim() ? save : undefined}
      onClose={onClose}
    >
      <Segmented<SourceKind>
        label={t('Kind of source', '取得元の種類')}
        value={kind}
        options={kinds}
        onChange={setKind}
      />
      {kind === 'mirakurun' ? (
        <Field label={t('Address', 'アドレス')}>
          <TextField value={location} onChange={setLocation} placeholder="http://tuner:40772" />
        </Field>
      ) : (
        <Field label={t('Address or file', 'アドレスまたはファイル')}>
          <PathField kind="file" value={location} onChange={setLocation} />
        </Field>
      )}
      {kind === 'xmltv' && (
        <Field
          label={t('Time zone', 'タイムゾーン')}
          hint={t(
            'Only for times that the guide writes without one.',
            '番組表の時刻にタイムゾーンがない場合にだけ使います。',
          )}
        >
          <Select value={zone} options={zones} onChange={setZone} />
        </Field>
      )}
    </SaveDialog>
  );
}

function SourceRow({ source }: { source: Source }): JSX.Element {
  const t = useText();
  const now = useNow();
  const { id, kind, report, loadedAt, problem } = source;
  const location = useTilde()(source.location);
  const remove = async (): Promise<unknown> =>
    (await confirm({
      title: t('Remove this source?', 'この取得元を削除しますか？'),
      detail: t(`${location}: bookings and recordings stay.`, `${location}: 予約と録画は残ります。`),
      action: t('Remove', '削除'),
    })) && call('recorder.removeSource', { id });
  const detail = (
    <>
      {t(loadSummary(kind, report))} · {t(formatAge(loadedAt, now))}
      {[...(problem ? [problem.title] : []), ...sourceRemarks(source, now)].map((remark) => (
        <span class="row-detail">{t(remark)}</span>
      ))}
    </>
  );
  return (
    <Row icon={ICONS[kind]} tone={problem ? 'danger' : 'accent'} title={location} detail={detail}>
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
            </List>
          )
        }
      </Loaded>
      {adding && <AddSource onClose={() => setAdding(false)} />}
    </Section>
  );
}
