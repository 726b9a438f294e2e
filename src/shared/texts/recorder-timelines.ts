import type { Problem } from '../problem.ts';
import { text } from '../text.ts';

export const refused = (service: string, cause: string): Problem => ({
  code: 'timeline-refused',
  title: text(
    `${service} refused the recorder. Check its token.`,
    `${service} に拒否されました。トークンを確認してください。`,
  ),
  remedy: text(`Your posts are not being read (${cause}).`, `投稿を読み取れていません（${cause}）。`),
});

export const capped = (service: string): Problem => ({
  code: 'timeline-capped',
  title: text(`${service}'s monthly cap or credit is used up.`, `${service} の月間上限かクレジットを使い切りました。`),
  remedy: text(
    'Your posts are not read until it is renewed or raised. Book in another way meanwhile.',
    '上限が戻るか引き上げるまで、投稿は読み取れません。それまでは別の方法で予約してください。',
  ),
});

export const unknownUser = (user: string): Problem => ({
  code: 'timeline-unknown-user',
  title: text(
    `X has no user ${user} whose posts can be read.`,
    `X のユーザー ${user} が見つからないか、投稿を読み取れません。`,
  ),
  remedy: text("Check the user name in the recorder's settings.", '録画の設定でユーザー名を確認してください。'),
});

export const unreachable = (service: string, cause: string): Problem => ({
  code: 'timeline-unreachable',
  title: text(`Cannot read your posts on ${service}.`, `${service} の投稿を読み取れません。`),
  remedy: text(
    `SYNCBOX keeps trying, and will catch up (${cause}).`,
    `再試行を続け、つながれば未読の投稿を処理します（${cause}）。`,
  ),
});
