import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Source, SourceKind } from '../../shared/control/recorder.ts';
import {
  Button,
  call,
  Dialog,
  Field,
  PathField,
  Segmented,
  Select,
  TextField,
  useAction,
  useText,
  useTilde,
} from '../kit/index.ts';

const ENCODINGS = [
  'UTF-8',
  'Shift_JIS',
  'EUC-JP',
  'ISO-2022-JP',
  'windows-1250',
  'windows-1251',
  'windows-1252',
  'GB18030',
  'Big5',
  'EUC-KR',
];

interface Closable {
  onClose(): void;
}

interface LoadDialogProps extends Closable {
  title: string;
  /** Absent while there is nothing to load. */
  onLoad?(ticket: string): Promise<unknown>;
  children: ComponentChildren;
}

/** However it is closed, the load that it began stops. */
function LoadDialog({ title, onLoad, onClose, children }: LoadDialogProps): JSX.Element {
  const t = useText();
  const [ticket] = useState(() => `window-${Math.random()}`);
  const { run, busy, problem } = useAction();
  useLayoutEffect(() => {
    const abandon = (): void => void call('recorder.abandonLoad', { ticket }).catch(() => {});
    if (!busy) return;
    addEventListener('beforeunload', abandon);
    return () => (removeEventListener('beforeunload', abandon), abandon());
  }, [busy]);
  const actions = (
    <>
      <Button onClick={onClose}>{t('Cancel', 'キャンセル')}</Button>
      <Button kind="primary" busy={busy} disabled={!onLoad} onClick={() => run(() => onLoad?.(ticket).then(onClose))}>
        {t('Save', '保存')}
      </Button>
    </>
  );
  return (
    <Dialog title={title} onClose={onClose} problem={problem} actions={actions}>
      {children}
    </Dialog>
  );
}

interface Reading {
  zone: string;
  encoding: string;
}

function ReadingFields({
  kind,
  value,
  onChange,
}: {
  kind: SourceKind;
  value: Reading;
  onChange(value: Reading): void;
}): JSX.Element {
  const t = useText();
  const options = (none: string, names: string[]): { value: string; label: string }[] =>
    [...new Set(['', ...names])].map((name) => ({ value: name, label: name || none }));
  const zones = options(t('None (UTC)', '指定なし（UTC）'), ['UTC', ...Intl.supportedValuesOf('timeZone'), value.zone]);
  const encodings = options(t('As the file says', 'ファイルの宣言どおり'), [...ENCODINGS, value.encoding]);
  return (
    <div class="recorder-columns">
      {kind === 'xmltv' && (
        <Field
          label={t('Time zone', 'タイムゾーン')}
          hint={t('For times that name none.', 'タイムゾーンのない時刻に使います。')}
        >
          <Select value={value.zone} options={zones} onChange={(zone) => onChange({ ...value, zone })} />
        </Field>
      )}
      <Field
        label={t('Encoding', '文字コード')}
        hint={t('If the text comes out garbled.', '文字化けするときに指定します。')}
      >
        <Select value={value.encoding} options={encodings} onChange={(encoding) => onChange({ ...value, encoding })} />
      </Field>
    </div>
  );
}

export function AddSource({ onClose }: Closable): JSX.Element {
  const t = useText();
  const [kind, setKind] = useState<SourceKind>('xmltv');
  const [location, setLocation] = useState('');
  const [reading, setReading] = useState({ zone: '', encoding: '' });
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
  const applying = { xmltv: reading, m3u: { encoding: reading.encoding }, mirakurun: {} }[kind];
  const load = (ticket: string): Promise<unknown> =>
    call('recorder.addSource', { kind, location, ...applying, ticket });
  return (
    <LoadDialog title={t('Add a source', '取得元を追加')} onLoad={location.trim() ? load : undefined} onClose={onClose}>
      <Segmented<SourceKind>
        label={t('Kind of source', '取得元の種類')}
        value={kind}
        options={kinds}
        onChange={setKind}
      />
      {kind === 'mirakurun' ? (
        <Field label={t('Address', 'アドレス')} hint={explanations[kind]}>
          <TextField value={location} onChange={setLocation} placeholder="http://tuner:40772" />
        </Field>
      ) : (
        <>
          <Field label={t('Address or file', 'アドレスまたはファイル')} hint={explanations[kind]}>
            <PathField kind="file" value={location} onChange={setLocation} />
          </Field>
          <ReadingFields kind={kind} value={reading} onChange={setReading} />
        </>
      )}
    </LoadDialog>
  );
}

export function ChangeSource({ source, onClose }: Closable & { source: Source }): JSX.Element {
  const t = useText();
  const { id, kind, location, zone = '', encoding = '' } = source;
  const [reading, setReading] = useState({ zone, encoding });
  const load = (ticket: string): Promise<unknown> => call('recorder.changeSource', { id, ...reading, ticket });
  return (
    <LoadDialog title={t('Change a source', '取得元を変更')} onLoad={load} onClose={onClose}>
      <p class="muted truncate">{useTilde()(location)}</p>
      <ReadingFields kind={kind} value={reading} onChange={setReading} />
    </LoadDialog>
  );
}

export function AddNamedGuide({ source, onClose }: Closable & { source: Source }): JSX.Element {
  const t = useText();
  const [number, setNumber] = useState('1');
  const options = source.report.guides.map((address, index) => ({
    value: String(index + 1),
    label: `${index + 1}. ${address}`,
  }));
  const load = (ticket: string): Promise<unknown> =>
    call('recorder.addNamedGuide', { playlist: source.id, number: Number(number), ticket });
  return (
    <LoadDialog title={t("Add the playlist's guide", 'プレイリストの番組表を追加')} onLoad={load} onClose={onClose}>
      <Field
        label={t('Guide', '番組表')}
        hint={t('Parts of an address that may be secret are hidden.', 'アドレスの秘密かもしれない部分は伏せています。')}
      >
        <Select value={number} options={options} onChange={setNumber} />
      </Field>
    </LoadDialog>
  );
}
