import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { SetupRequest } from '../../shared/control/sync.ts';
import type { Problem } from '../../shared/problem.ts';
import { type Text, text } from '../../shared/text.ts';
import { call, Card, Field, TextField, useAction, useText, useTilde } from '../kit/index.ts';
import { StepForm } from './form.tsx';

interface Help {
  title: Text;
  explanation: Text;
  /** The entry of the problem's details to show. */
  shows?: string;
  /** The label of the secret to ask for. */
  asks?: Text;
  action: Text;
  /** Returns what to change in the request before trying again. */
  solve(details: Record<string, string>, request: SetupRequest, secret: string): Promise<Partial<SetupRequest>>;
}

const HELP: Record<string, Help> = {
  'unknown-host-key': {
    title: text('Is this your server?', 'このサーバーで間違いありませんか？'),
    explanation: text(
      'This computer has not met it before. To be sure, compare this fingerprint with what ssh-keygen -lf prints for the host key on the server.',
      'このコンピューターから初めて接続します。このフィンガープリントが、サーバーのホスト鍵に ssh-keygen -lf を実行した結果と同じか確認してください。',
    ),
    shows: 'fingerprint',
    action: text('Trust this server', 'このサーバーを信頼する'),
    solve: async ({ fingerprint }) => ({ hostKey: fingerprint }),
  },
  'key-locked': {
    title: text('Your key has a passphrase', '鍵にパスフレーズがあります'),
    explanation: text(
      'It unlocks the key for this session, and is not saved.',
      'このセッションの間だけ鍵のロックを解除します。パスフレーズは保存されません。',
    ),
    shows: 'identity',
    asks: text('Passphrase', 'パスフレーズ'),
    action: text('Unlock', 'ロックを解除'),
    solve: ({ identity }, _request, passphrase) =>
      call('sync.unlockKey', { identity: identity!, passphrase }).then(() => ({})),
  },
  'login-refused': {
    title: text('The server does not know this computer’s key yet', 'このコンピューターの鍵がサーバーに未登録です'),
    explanation: text(
      'Give your password once. SYNCBOX makes a key, installs it on the server, and forgets the password.',
      'パスワードを一度だけ入力してください。鍵を作成してサーバーに登録します。パスワードは保存されません。',
    ),
    asks: text('Password on the server', 'サーバーのパスワード'),
    action: text('Install a key', '鍵を登録'),
    solve: (_details, { server, hostKey }, password) => call('sync.installKey', { server, hostKey, password }),
  },
  'store-unusable': {
    title: text('There is no room for history beside that folder', 'そのフォルダーの隣には履歴を保存できません'),
    explanation: text(
      'SYNCBOX keeps earlier versions next to the folder, on the same disk. This subfolder would do:',
      '以前のバージョンは、同じディスク上のフォルダーの隣に保存します。次のサブフォルダーなら使えます。',
    ),
    shows: 'server',
    action: text('Use the subfolder', 'サブフォルダーを使う'),
    solve: async ({ server }) => ({ server }),
  },
};

/** The problems of a running engine that going through the set-up again can solve. */
export const LOGIN_PROBLEMS = Object.keys(HELP);

export function needsHelp(problem: Problem | undefined): boolean {
  const help = problem && HELP[problem.code];
  return Boolean(help && (!help.shows || problem.details?.[help.shows]));
}

interface LoginHelpProps {
  problem: Problem;
  request: SetupRequest;
  onSolved(changes: Partial<SetupRequest>): unknown;
  back?: ComponentChildren;
}

/** Asks for the one thing that would let the connection go on. */
export function LoginHelp({ problem, request, onSolved, back }: LoginHelpProps): JSX.Element {
  const t = useText();
  const tilde = useTilde();
  const action = useAction();
  const [secret, setSecret] = useState('');
  const [help, details] = [HELP[problem.code]!, problem.details ?? {}];
  const submit = async (): Promise<void> => {
    await action.run(async () => onSolved(await help.solve(details, request, secret)));
    setSecret('');
  };
  return (
    <StepForm
      action={action}
      submitLabel={t(help.action)}
      disabled={help.asks && !secret}
      onSubmit={submit}
      back={back}
    >
      <Card padded>
        <div role="status">
          <h2>{t(help.title)}</h2>
          <p class="muted">{t(help.explanation)}</p>
        </div>
        {help.shows && <code class="shown-value">{tilde(details[help.shows] ?? '')}</code>}
        {help.asks && (
          <Field label={t(help.asks)}>
            <TextField secret value={secret} onChange={setSecret} autoFocus />
          </Field>
        )}
      </Card>
    </StepForm>
  );
}
