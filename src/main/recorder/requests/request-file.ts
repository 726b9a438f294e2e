import { decodeBuffer } from 'encoding-sniffer';
import {
  existsSync,
  type FSWatcher,
  lstatSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  watch,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../../shared/problem.ts';
import { type Text, verbatim } from '../../../shared/text.ts';
import * as logged from '../../../shared/texts/recorder-log.ts';
import * as texts from '../../../shared/texts/recorder.ts';
import type { Core } from '../core.ts';
import { MINUTE, SECOND } from '../time.ts';
import { type Ask, languageOf } from './asker.ts';

const REQUESTS = 'record.txt';
const ANSWERS = 'record-answers.txt';
/** Lines typed on two devices at once end up in a conflict copy. */
const REQUEST_FILES = /^record( \(conflict from .*\))?\.txt$/i;
const HEADING = /^# Recorder: (.*?)\s*$/m;
const NOTE = 'request-file';
/** Set once this device has written its name; forgotten when it is switched off. */
const CLAIMED = 'request-file claimed';
const MAX_BYTES = 1_000_000;
const ANSWERS_KEPT = 200;
const SETTLE = 500;
/** A line that is gone for less than this was only caught in mid-save. */
const FORGET_AFTER = 5 * SECOND;

interface Memory {
  folder: string;
  device: string;
  /** Each line that was acted on, and how many times. */
  done: [string, number][];
  answers: string[];
}

function readText(file: string): string {
  const found = lstatSync(file, { throwIfNoEntry: false });
  if (!found?.isFile()) return '';
  if (found.size > MAX_BYTES) throw new Error(`${file} is over 1 MB`);
  return decodeBuffer(readFileSync(file), { defaultEncoding: 'utf-8' });
}

/** How many times each line stands in the request file, or in whichever copy has it most often. */
function countLines(folder: string): Map<string, number> {
  const most = new Map<string, number>();
  for (const name of readdirSync(folder).filter((name) => REQUEST_FILES.test(name))) {
    const counts = new Map<string, number>();
    for (const line of readText(join(folder, name))
      .split(/[\r\n]+/)
      .map((line) => line.normalize('NFC').trim())) {
      if (!line || line.startsWith('#')) continue;
      counts.set(line, (counts.get(line) ?? 0) + 1);
      most.set(line, Math.max(most.get(line) ?? 0, counts.get(line)!));
    }
  }
  return most;
}

/**
 * Answers the lines of record.txt in the synced folder. The answer file's heading names the one device that does so:
 * a device that is switched on writes its name there, and the one before it then switches itself off.
 */
export class RequestFile {
  private watcher?: FSWatcher;
  private timer?: NodeJS.Timeout;
  private readonly goneSince = new Map<string, number>();
  private lastError = '';

  constructor(
    private readonly core: Core,
    private readonly ask: Ask,
    private readonly folder: string,
    private readonly device: string,
  ) {
    this.lookIn(0);
  }

  stop(): void {
    clearTimeout(this.timer);
    this.watcher?.close();
  }

  private lookIn(delay: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.lookIn(MINUTE); // Watching fails on some disks, and ends when one is unmounted.
      try {
        this.watchFolder();
        this.look();
        this.lastError = '';
      } catch (error) {
        if (messageOf(error) !== this.lastError) this.report(verbatim(messageOf(error)));
        this.lastError = messageOf(error);
      }
    }, delay);
  }

  private report(cause: Text): void {
    this.core.context.log.warn(logged.cannotRead(REQUESTS, cause));
    this.core.notify('problem', 'request-file', texts.requestsUnreadTitle, cause);
  }

  private watchFolder(): void {
    this.watcher?.close();
    try {
      this.watcher = watch(this.folder, (_event, name) => {
        if (name === ANSWERS || REQUEST_FILES.test(name ?? '')) this.lookIn(SETTLE);
      }).on('error', () => {});
    } catch (error) {
      this.core.context.log.debug(`Cannot watch ${this.folder}: ${messageOf(error)}`);
    }
  }

  private look(): void {
    const { store, context } = this.core;
    const { folder, device } = this;
    const lines = countLines(folder);
    const named = HEADING.exec(readText(join(folder, ANSWERS)))?.[1];
    const saved = store.note<Memory>(NOTE);
    const replaced = named !== undefined && named !== device;
    const known = saved?.device === device && saved.folder === folder;
    if (known && replaced && store.note(CLAIMED)) {
      context.log.info(texts.recorderMoved(named));
      this.core.notify('normal', 'request-file', texts.recorderMovedTitle, texts.recorderMoved(named));
      return context.settings.update({ 'recorder.takeRequests': false });
    }
    // The lines that a new recorder finds were its predecessor's to answer.
    const memory = known && !replaced ? saved : { folder, device, done: named ? [...lines] : [], answers: [] };
    if (memory !== saved || !store.note(CLAIMED)) this.claim(memory);
    const answered = store.exclusively(() => this.answer(memory, lines));
    // Without a request this may be an empty mount point, where nothing should be written.
    if (lines.size > 0) this.writeAnswers(answered);
  }

  private claim(memory: Memory): void {
    this.core.store.setNote(CLAIMED, false);
    this.core.store.setNote(NOTE, memory);
    this.writeAnswers(memory);
    this.core.store.setNote(CLAIMED, true);
    const requests = join(this.folder, REQUESTS);
    if (!existsSync(requests)) writeFileSync(requests, texts.requestFileHelp, { flag: 'wx' });
  }

  /** Booking a line and remembering it are one transaction, so each acts exactly once. */
  private answer(memory: Memory, lines: Map<string, number>): Memory {
    const done = new Map(memory.done);
    const answers = [...memory.answers];
    for (const [line, count] of lines) {
      for (let times = done.get(line) ?? 0; times < count; done.set(line, ++times)) {
        const answer = this.ask(line, REQUESTS)[languageOf(line)];
        answers.unshift(`> ${line.slice(0, 500)}\n${answer}\n`);
      }
    }
    if (existsSync(join(this.folder, REQUESTS))) this.forgetRemoved(done, lines);
    const next = { ...memory, done: [...done], answers: answers.slice(0, ANSWERS_KEPT) };
    if (JSON.stringify(next) !== JSON.stringify(memory)) this.core.store.setNote(NOTE, next);
    return next;
  }

  /** A line that was removed asks anew when it is written again. */
  private forgetRemoved(done: Map<string, number>, lines: Map<string, number>): void {
    const now = performance.now();
    for (const [line, times] of done) {
      const left = lines.get(line) ?? 0;
      if (left < times && now - (this.goneSince.get(line) ?? now) < FORGET_AFTER) {
        if (!this.goneSince.has(line)) this.goneSince.set(line, now);
        continue;
      }
      this.goneSince.delete(line);
      if (left === 0) done.delete(line);
      else done.set(line, left);
    }
    if (this.goneSince.size > 0) this.lookIn(FORGET_AFTER + SETTLE);
  }

  private writeAnswers({ answers }: Memory): void {
    const content = [`# Recorder: ${this.device}\n`, ...answers].join('\n');
    if (content === readText(join(this.folder, ANSWERS))) return;
    const aside = join(this.folder, `.syncbox-${ANSWERS}`);
    rmSync(aside, { force: true });
    writeFileSync(aside, content, { flag: 'wx' });
    renameSync(aside, join(this.folder, ANSWERS));
  }
}
