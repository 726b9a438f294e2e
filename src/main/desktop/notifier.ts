import { Notification } from 'electron';
import type { Notice } from '../../shared/notice.ts';
import type { Language } from '../../shared/text.ts';
import { iconFile } from './icons.ts';
import { type Circumstances, escapeMarkup, reasonForSilence } from './notice-rules.ts';

const MUTE_MS = 60 * 60_000;
const MOST_REMEMBERED = 50;

interface NotifierHost {
  circumstances(): Pick<Circumstances, 'level' | 'windowInUse'> & { language: Language };
  follow(target: Notice['target']): void;
}

export class Notifier {
  private mutedUntil = 0;
  /** By category, oldest first. A notification that nothing refers to is collected, and its click lost. */
  private readonly shown = new Map<string, { notice: Notice; time: number; notification: Notification }>();

  constructor(private readonly host: NotifierHost) {}

  get muted(): boolean {
    return Date.now() < this.mutedUntil;
  }

  set muted(muted: boolean) {
    this.mutedUntil = muted ? Date.now() + MUTE_MS : 0;
  }

  notify(notice: Notice): void {
    const { language, ...circumstances } = this.host.circumstances();
    const last = this.shown.get(notice.category);
    const previous = last && { notice: last.notice, ageMs: Date.now() - last.time };
    if (reasonForSilence(notice, { ...circumstances, muted: this.muted, previous })) return;

    const onLinux = process.platform === 'linux';
    const notification = new Notification({
      title: notice.title[language],
      body: onLinux ? escapeMarkup(notice.body[language]) : notice.body[language],
      icon: onLinux ? iconFile('app') : undefined,
      silent: notice.level !== 'problem',
    });
    notification.on('click', () => this.host.follow(notice.target));
    last?.notification.close();
    notification.show();
    this.shown.delete(notice.category);
    this.shown.set(notice.category, { notice, time: Date.now(), notification });
    if (this.shown.size > MOST_REMEMBERED) this.shown.delete(this.shown.keys().next().value!);
  }
}
