import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../connection.ts';
import type { Key } from '../key.ts';
import type { NodeLink } from './node-link.ts';
import { totalBytes } from './value.ts';

const PAGE_BYTES = 2 ** 20;
const PAGE_MEMBERS = { first: 32, least: 4, most: 5000 };
const TRIES = 8;
const FIRST_PAUSE_MS = 10;

/** Asks for the pages of one long value. A page is tried again, or a flaky server would never yield the last. */
export class Pager {
  /** How many members to ask for next. */
  count = PAGE_MEMBERS.first;
  /** Whether the value may have ended early, or gone on at another server. Its members are then counted. */
  isInDoubt = false;

  constructor(private readonly link: NodeLink) {}

  async ask<Reply>(command: Key[], fits: (reply: unknown) => reply is Reply): Promise<Reply> {
    for (let tries = 1; ; tries++) {
      const [reply] = await this.link.sendAll([command]);
      if (fits(reply)) return reply;
      const failure = reply instanceof Failure ? reply : this.link.misfit();
      const isFinal = failure.kind === 'error-reply' || /^(MOVED|Stopped)/.test(failure.message);
      if (isFinal || tries === TRIES) throw failure;
      this.isInDoubt = true;
      await sleep(FIRST_PAUSE_MS * 2 ** (tries - 1));
    }
  }

  startSmall(): void {
    this.count = PAGE_MEMBERS.first;
  }

  /** Sizes the next page by this one. */
  fit(items: Buffer[], members: number): void {
    if (members === 0) return;
    const fitting = Math.floor((members * PAGE_BYTES) / (totalBytes(items) + items.length));
    this.count = Math.max(PAGE_MEMBERS.least, Math.min(PAGE_MEMBERS.most, fitting));
  }
}

export const changedWhileRead = (): Failure =>
  new Failure('A long value changed too much while it was read', 'error-reply', true);
