import type { JSX } from 'preact';
import { ProblemNote, useQuery } from '../kit/index.ts';

/** Why posts on Mastodon or X are not being read. */
export function ListenerProblems(): JSX.Element {
  const { data: problems = [] } = useQuery('recorder.listenerProblems', {}, ['recorder.changed']);
  return (
    <>
      {problems.map((problem) => (
        <ProblemNote problem={problem} />
      ))}
    </>
  );
}
