import { X } from 'lucide-preact';
import type { JSX } from 'preact';
import { useId } from 'preact/hooks';
import type { HarvestCounts, HarvestJob } from '../../shared/harvest.ts';
import { grouped, type Text, text } from '../../shared/text.ts';
import { endings, oldResultsKept, progressLine } from '../../shared/texts/harvest.ts';
import {
  Badge,
  call,
  Card,
  formatTime,
  IconButton,
  Note,
  ProblemNote,
  Progress,
  type Tone,
  useText,
} from '../kit/index.ts';
import { JobActions } from './job-actions.tsx';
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
          {state !== 'running' && state !== 'stopping' && (
            <IconButton
              icon={X}
              label={t('Take off the list; the files stay', '一覧から外す（ファイルは残ります）')}
              onClick={() => call('harvest.forget', { out: request.out })}
            />
          )}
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
        {result?.keptOld && <Note title={t(oldResultsKept)} />}
        {result?.ending === 'already-finished' && (
          <Note
            title={t(endings[result.ending])}
            detail={t(
              'Nothing was read. These are the earlier results.',
              '何も読み取っていません。表示は以前の結果です。',
            )}
          />
        )}
        {result?.advice.map((advice) => (
          <Note tone="warning" title={t(advice.title)} detail={t(advice.remedy)} />
        ))}
        <JobActions job={job} onEdit={onEdit} />
      </Card>
    </section>
  );
}
