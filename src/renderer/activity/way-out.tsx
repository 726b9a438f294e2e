import type { JSX } from 'preact';
import type { SyncStatus } from '../../shared/control/sync.ts';
import type { Problem } from '../../shared/problem.ts';
import { Button, call, ProblemNote, showTab, useAction, useText } from '../kit/index.ts';
import type { Solution } from '../setup/draft.ts';
import { LoginHelp } from '../setup/login-help.tsx';
import { needsHelp } from '../setup/login-steps.ts';
import { closeDraft, useOpenDraft } from '../setup/open-draft.ts';

/** Solved in place, as the set-up itself stays as it is. */
const SOLVED_HERE = ['key-locked', 'changed-host-key'];
const MISSING_FOLDERS = ['local-folder-missing', 'server-folder-missing'];
/** Problems that another server, folder or key would end. */
const WRONG_SETUP = [
  'unusable-key',
  'revoked-host-key',
  'no-shell',
  'folder-unwritable',
  'local-folder-unusable',
  'host-not-found',
  'host-unreachable',
];

interface Props {
  problem: Problem;
  status: SyncStatus;
}

function SolvedHere({ problem, status }: Props): JSX.Element {
  const action = useAction();
  const request = { server: status.server };
  const solve = async (solution: Solution): Promise<void> => {
    const { hostKey } = await solution();
    // Any login with an accepted fingerprint remembers it. What else fails shows in the status, once sync tries again.
    if (hostKey) await call('sync.probe', { ...request, hostKey }).catch(() => {});
    await call('engine.wake', {});
  };
  return (
    <LoginHelp {...{ problem, request }} state={action} onSolve={(solution) => action.run(() => solve(solution))} />
  );
}

/** A problem that holds up all syncing, with the buttons that lead out of it. */
export function ProblemWithWayOut({ problem, status }: Props): JSX.Element {
  const t = useText();
  const openDraft = useOpenDraft();
  if (SOLVED_HERE.includes(problem.code)) return <SolvedHere problem={problem} status={status} />;
  const change = (): void => showTab('activity/setup');
  const connectAgain = (): void => {
    closeDraft();
    void openDraft().connect();
    change();
  };
  const buttons = MISSING_FOLDERS.includes(problem.code) ? (
    <>
      <Button onClick={connectAgain}>{t('Set up again…', '設定し直す…')}</Button>
      <Button onClick={change}>{t('Choose another folder…', '別のフォルダーを選ぶ…')}</Button>
    </>
  ) : needsHelp(problem) ? (
    <Button onClick={connectAgain}>{t('Connect again…', '接続し直す…')}</Button>
  ) : (
    WRONG_SETUP.includes(problem.code) && <Button onClick={change}>{t('Change the set-up…', '設定を変更…')}</Button>
  );
  return <ProblemNote problem={problem}>{buttons}</ProblemNote>;
}
