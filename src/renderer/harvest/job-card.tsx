import { FolderOpen, Pencil, Play, Square, X } from 'lucide-preact';
import type { JSX } from 'preact';
import { useId, useState } from 'preact/hooks';
import type { HarvestCounts, HarvestJob } from '../../shared/harvest.ts';
import { grouped, type Text, text } from '../../shared/text.ts';
import { progressLine } from '../../shared/texts/harvest.ts';
import {
  Badge,
  Button,
  call,
  Card,
  formatTime,
  IconButton,
  Note,
  openFolder,
  ProblemNote,
  Progress,
  TextField,
  type Tone,
  useText,
} from '../kit/index.ts';
import { RoundsChart } from './rounds-chart.tsx';

const STATES: Record<HarvestJob['state'], [Tone, Text]> = {
  running: ['accent', text('Running', '実行中')],
  stopping: ['neutral', text('Stopping', '停止処理中')],
  stopped: ['neutral', text('Stopped', '停止')],
  finished: ['good', text('Finished', '完了')],
  'gave-up': ['warning', text('Keys left', '未解決あり')],
  failed: ['danger', text('Failed', '失敗')],
};

const OUTCOMES: [keyof HarvestCounts, Text][] = [
  ['found', text('Found', '取得')],
  ['absent', text('Absent', '存在しない')],
  ['wrongType', text('Wrong type', '型違い')],
  ['unresolved', text('Unresolved', '未解決')],
];

function Outcomes({ counts }: { counts: HarvestCounts }): JSX.Element {
  const t = useText();
  return (
    <dl class="harvest-outcomes grow">
      {OUTCOMES.map(([name, label]) => (
        <div>
          <dt class="muted small">{t(label)}</dt>
          <dd class="numbers">{grouped(counts[name])}</dd>
        </div>
      ))}
    </dl>
  );
}

function Actions({ job, onEdit }: { job: HarvestJob; onEdit(): void }): JSX.Element {
  const t = useText();
  const [password, setPassword] = useState('');
  const { out } = job.request;
  if (job.state === 'running' || job.state === 'stopping') {
    return (
      <div class="inline">
        <Button icon={Square} busy={job.state === 'stopping'} onClick={() => call('harvest.stop', { out })}>
          {t('Stop', '停止')}
        </Button>
      </div>
    );
  }
  const resume = (): Promise<unknown> => call('harvest.resume', { out, password }).finally(() => setPassword(''));
  const passwordLabel = t('Password', 'パスワード');
  return (
    <form class="inline harvest-actions" onSubmit={(event) => event.preventDefault()}>
      {job.problem?.code === 'redis-login' && (
        <TextField secret label={passwordLabel} placeholder={passwordLabel} value={password} onChange={setPassword} />
      )}
      {job.state !== 'finished' && (
        <>
          <Button kind="primary" submit icon={Play} onClick={resume}>
            {t('Resume', '再開')}
          </Button>
          <Button icon={Pencil} onClick={onEdit}>
            {t('Change…', '変更…')}
          </Button>
        </>
      )}
      <Button icon={FolderOpen} onClick={() => openFolder(out)}>
        {t('Open results', '結果を開く')}
      </Button>
      <span class="grow" />
      <IconButton
        icon={X}
        label={t('Take off the list; the files stay', '一覧から外す（ファイルは残ります）')}
        onClick={() => call('harvest.forget', { out })}
      />
    </form>
  );
}

export function JobCard({ job, onEdit }: { job: HarvestJob; onEdit(): void }): JSX.Element {
  const t = useText();
  const id = useId();
  const { request, progress, result, state } = job;
  const [tone, stateName] = STATES[state];
  const tally = result ?? (progress?.phase === 'listing' ? undefined : progress);
  const origin = [request.match ?? request.keysFile?.split('/').at(-1), request.redis, t(formatTime(job.startedAt))]
    .filter(Boolean)
    .join(' · ');
  return (
    <section aria-labelledby={id}>
      <Card padded>
        <div class="inline">
          <div class="grow">
            <h2 id={id} class="truncate" title={request.out}>
              {request.out.split('/').at(-1)}
            </h2>
            <p class="muted small truncate" title={origin}>
              {origin}
            </p>
          </div>
          <Badge tone={tone}>{t(stateName)}</Badge>
        </div>
        {tally && (
          <div class="harvest-tally">
            <Outcomes counts={tally.counts} />
            <RoundsChart total={tally.counts.total} leftByRound={tally.leftByRound} />
          </div>
        )}
        {state === 'running' && progress && (
          <div class="harvest-round">
            <Progress value={progress.read} max={progress.planned} label={t('This round', '現在のラウンド')} />
            <p class="muted small numbers">{t(progressLine(progress))}</p>
          </div>
        )}
        <ProblemNote problem={job.problem} />
        {result?.advice.map((advice) => (
          <Note tone="warning" title={t(advice.title)} detail={t(advice.remedy)} />
        ))}
        <Actions job={job} onEdit={onEdit} />
      </Card>
    </section>
  );
}
