import './logs.css';
import { Copy, ScrollText } from 'lucide-preact';
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { type LogLine, logText } from '../../shared/log-line.ts';
import { counted, type Text, text, verbatim } from '../../shared/text.ts';
import {
  call,
  Dialog,
  Empty,
  IconButton,
  Loaded,
  Page,
  SearchField,
  Select,
  type Tab,
  toast,
  useText,
  VirtualList,
} from '../kit/index.ts';
import { filterLog, type LogFilter, useLog } from './log-lines.ts';

const LINE_HEIGHT = 24;
const title = text('Logs', 'ログ');
const LEVELS: Record<LogLine['level'], Text> = {
  debug: text('debug', '詳細'),
  info: text('info', '情報'),
  warn: text('warn', '警告'),
  error: text('error', 'エラー'),
};
const FEATURES: Record<string, Text> = {
  sync: text('Sync', '同期'),
  recorder: text('Recorder', '録画'),
  harvest: text('Harvest', '収集'),
  engine: text('Engine', 'エンジン'),
};
const featureOf = ({ feature }: LogLine): Text => FEATURES[feature] ?? verbatim(feature);

/** "03-21 14:05:09". */
const localTime = (time: string): string =>
  new Date(Date.parse(time) - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(5, 19).replace('T', ' ');

function Line({ line, onOpen }: { line: LogLine; onOpen(line: LogLine): void }): JSX.Element {
  const t = useText();
  return (
    <li>
      <button class={`log-line log-${line.level}`} onClick={() => onOpen(line)}>
        <time class="muted">{localTime(line.time)}</time>
        <span class="log-level">{t(LEVELS[line.level])}</span>
        <span class="muted truncate">{t(featureOf(line))}</span>
        <span class="truncate">{t(logText(line))}</span>
      </button>
    </li>
  );
}

function LogsView(): JSX.Element {
  const t = useText();
  const log = useLog();
  const [filter, setFilter] = useState<LogFilter>({ level: 'debug', feature: '', words: '' });
  const [opened, setOpened] = useState<LogLine>();
  const lines = useMemo(() => filterLog(log.data ?? [], filter), [log.data, filter]);
  const asText = (line: LogLine): string => `${line.time} ${line.level} ${line.feature}: ${t(logText(line))}`;
  const copy = async (): Promise<void> => {
    await call('desktop.copy', { text: lines.map(asText).join('\n') });
    toast(t('Copied', 'コピーしました'));
  };
  const actions = (
    <>
      <span class="muted small numbers">
        {t(counted(lines.length, 'line'), `${lines.length.toLocaleString('en')} 行`)}
      </span>
      <IconButton icon={Copy} label={t('Copy these lines', 'これらの行をコピー')} onClick={copy} />
    </>
  );
  return (
    <Page title={t(title)} actions={actions} fill>
      <div class="inline">
        <SearchField
          label={t('Search the log', 'ログを検索')}
          value={filter.words}
          onChange={(words) => setFilter({ ...filter, words })}
        />
        <Select
          label={t('Level', 'レベル')}
          value={filter.level}
          onChange={(level) => setFilter({ ...filter, level })}
          options={[
            { value: 'debug', label: t('All levels', 'すべてのレベル') },
            { value: 'warn', label: t('Warnings and errors', '警告とエラー') },
            { value: 'error', label: t('Errors', 'エラー') },
          ]}
        />
        <Select
          label={t('Feature', '機能')}
          value={filter.feature}
          onChange={(feature) => setFilter({ ...filter, feature })}
          options={[
            { value: '', label: t('All features', 'すべての機能') },
            ...Object.entries(FEATURES).map(([value, name]) => ({ value, label: t(name) })),
          ]}
        />
      </div>
      <div class="card grow">
        <Loaded query={log}>
          {() =>
            lines.length === 0 ? (
              <Empty
                icon={ScrollText}
                title={t('No line matches', '一致する行はありません')}
                detail={t('New lines that match will appear here.', '一致する行が記録されると、ここに表示されます。')}
              />
            ) : (
              <VirtualList label={t(title)} items={lines} rowHeight={LINE_HEIGHT} follow>
                {(line) => <Line line={line} onOpen={setOpened} />}
              </VirtualList>
            )
          }
        </Loaded>
      </div>
      {opened && (
        <Dialog title={`${localTime(opened.time)} · ${t(featureOf(opened))}`} onClose={() => setOpened(undefined)}>
          <code class="log-message" tabIndex={0}>
            {t(logText(opened))}
          </code>
        </Dialog>
      )}
    </Page>
  );
}

export default { id: 'logs', title, icon: ScrollText, order: 80, View: LogsView } satisfies Tab;
