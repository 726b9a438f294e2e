import { FolderOpen, Pencil, Play, RotateCw, Square } from 'lucide-preact';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { HarvestJob, HarvestSecrets, SecretName } from '../../shared/harvest.ts';
import { type Text, text } from '../../shared/text.ts';
import { Button, call, Field, openFolder, TextField, useText } from '../kit/index.ts';

const SECRET_LABELS: Record<SecretName, Text> = {
  password: text('Password (not saved)', 'パスワード（保存しません）'),
  sentinelPassword: text("The Sentinels' password", 'Sentinel のパスワード'),
};

export function JobActions({ job, onEdit }: { job: HarvestJob; onEdit(): void }): JSX.Element {
  const t = useText();
  const [secrets, setSecrets] = useState<HarvestSecrets>({});
  const { request, state, problem, asksFor = [] } = job;
  const { out } = request;
  if (state === 'running' || state === 'stopping') {
    return (
      <div class="inline">
        <Button icon={Square} busy={state === 'stopping'} onClick={() => call('harvest.stop', { out })}>
          {t('Stop', '停止')}
        </Button>
      </div>
    );
  }
  const resume = (): Promise<unknown> => call('harvest.resume', { out, ...secrets }).finally(() => setSecrets({}));
  // After a refusal it is not known which password is wanted, or whether the server's side was put right.
  const isReady = problem?.code === 'redis-login' || asksFor.every((name) => secrets[name]);
  const isFinished = state === 'finished';
  return (
    <form class="stack" onSubmit={(event) => event.preventDefault()}>
      {asksFor.length > 0 && (
        <div class="inline harvest-passwords">
          {asksFor.map((name) => (
            <Field label={t(SECRET_LABELS[name])}>
              <TextField
                secret
                value={secrets[name] ?? ''}
                onChange={(value) => setSecrets((before) => ({ ...before, [name]: value }))}
              />
            </Field>
          ))}
        </div>
      )}
      <div class="inline harvest-actions">
        <Button
          kind={isFinished ? 'plain' : 'primary'}
          submit
          icon={isFinished ? RotateCw : Play}
          disabled={!isReady}
          onClick={resume}
        >
          {isFinished ? t('Read again', '読み直す') : t('Resume', '再開')}
        </Button>
        <Button icon={Pencil} onClick={onEdit}>
          {t('Change…', '変更…')}
        </Button>
        <Button icon={FolderOpen} onClick={() => openFolder(out)}>
          {t('Open results', '結果を開く')}
        </Button>
      </div>
    </form>
  );
}
