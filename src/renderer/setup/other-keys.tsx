import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Problem } from '../../shared/problem.ts';
import { Button, call, Dialog, pickPath, toast, useText } from '../kit/index.ts';
import type { Draft } from './draft.ts';

function PublicKeyDialog(props: { publicKey: string; onAdded(): void; onClose(): void }): JSX.Element {
  const t = useText();
  const copy = async (): Promise<void> => {
    await call('desktop.copy', { text: props.publicKey });
    toast(t('Copied', 'コピーしました'));
  };
  const actions = (
    <>
      <Button onClick={copy}>{t('Copy', 'コピー')}</Button>
      <Button kind="primary" onClick={props.onAdded}>
        {t('I have added it', '追加しました')}
      </Button>
    </>
  );
  return (
    <Dialog title={t('Your public key', 'あなたの公開鍵')} onClose={props.onClose} actions={actions}>
      <p class="muted">
        {t(
          'Add this line to ~/.ssh/authorized_keys on the server, or send it to whoever runs the server. It is not a secret.',
          'この行をサーバーの ~/.ssh/authorized_keys に追加するか、サーバーの管理者に送ってください。秘密の情報ではありません。',
        )}
      </p>
      <code class="shown-value">{props.publicKey}</code>
    </Dialog>
  );
}

/** The ways in for someone who has no password or passphrase to give. */
export function OtherKeys({ draft, problem }: { draft: Draft; problem: Problem }): JSX.Element {
  const t = useText();
  const [showsKey, setShowsKey] = useState(false);
  const publicKey = problem.details?.publicKey;
  const { busy } = draft.state.value;
  const choose = async (): Promise<void> => {
    const identity = await pickPath('file', '~/.ssh');
    if (identity) await draft.connect(async () => ({ identity }));
  };
  const tryAgain = (): void => {
    setShowsKey(false);
    void draft.connect();
  };
  return (
    <div class="inline other-keys">
      <Button disabled={busy} onClick={choose}>
        {t('Use another key…', '別の鍵を使う…')}
      </Button>
      {publicKey ? (
        <Button disabled={busy} onClick={() => setShowsKey(true)}>
          {t('Show my public key…', '公開鍵を表示…')}
        </Button>
      ) : (
        <Button disabled={busy} onClick={() => draft.connect(() => call('setup.makeKey', {}))}>
          {t('Make a new key', '新しい鍵を作成')}
        </Button>
      )}
      {showsKey && publicKey && (
        <PublicKeyDialog publicKey={publicKey} onAdded={tryAgain} onClose={() => setShowsKey(false)} />
      )}
    </div>
  );
}
