import type { Endpoint } from './address.ts';
import { type Batch, batchesOf, sliceOf } from './batches.ts';
import { asFailure, Failure } from './connection.ts';
import { Controls, isNil, readWithControls, weightAmong } from './controls.ts';
import type { JobFolder } from './job-folder.ts';
import { weightOfNil } from './ledger.ts';
import type { Outlet } from './outlet.ts';
import { type Pace, SPLIT_WAYS } from './pace.ts';
import { type Answer, isValue, type Reader } from './reader.ts';
import { StringReader } from './string-reader.ts';
import type { Layout, Topology } from './topology.ts';
import { Spool } from './types/spool.ts';
import { TypedReader } from './types/typed-reader.ts';
import { sizeOf } from './types/value.ts';

const LEAST_CONTROLS_IN_A_PIECE = 16;
/** A node that collects this many strikes with no answer between them is left alone until the next round. */
const STRIKES_TO_REST = 8;
const STRIKES: Record<Failure['kind'], number> = { unavailable: 2, timeout: 2, broken: 1, 'error-reply': 1 };

export interface RoundTools {
  folder: JobFolder;
  topology: Topology;
  pace: Pace;
  parallel: number;
  /** Takes the values in place of the folder. */
  outlet?: Outlet;
  onProgress(): void;
}

/** Asks once for every open key, over fresh connections. */
export class Round {
  readonly planned: number;
  readonly startedAt = performance.now();
  read = 0;
  withValue = 0;
  /** Whether the server said anything at all, be it an error. */
  answered = false;
  failure?: Failure;
  /** Where the next round begins, so that keys which always fail cannot keep it from those behind them. */
  nextStartId = 0;
  private readonly strikes = new Map<Endpoint, number>();
  /** Parts of failed batches. */
  private readonly pieces: Batch[] = [];
  private halted = false;

  constructor(
    private readonly tools: RoundTools,
    private readonly startId: number,
  ) {
    this.planned = tools.folder.ledger.open;
  }

  async run(): Promise<void> {
    const { topology, pace } = this.tools;
    const layout = await topology.discover().catch(asFailure);
    if (layout instanceof Failure) return this.note(layout);
    await this.readAll(layout);
    if (topology.isCluster && !layout.slots) {
      [this.halted, this.failure] = [false, undefined];
      this.pieces.length = 0;
      this.strikes.clear();
      return this.run();
    }
    if (this.failure) topology.distrust();
    if (this.read === 0 && this.failure && this.failure.kind !== 'unavailable') pace.shrink();
  }

  private async readAll(layout: Layout): Promise<void> {
    const { folder, topology, pace, parallel } = this.tools;
    const controls = new Controls(folder, layout);
    const size = (): number => pace.size(controls.exist, folder.record.allTypes);
    const batches = batchesOf(folder.list, folder.ledger, layout, this.startId, size);
    const working = new Set<Promise<void>>();
    const readers = Array.from({ length: parallel }, () => this.newReader(layout));
    const idle = [...readers];
    const next = (): Batch | undefined => {
      if (this.halted || topology.login.signal.aborted || layout.masters.every(this.isResting)) return undefined;
      return this.pieces.pop() ?? batches.next().value;
    };
    try {
      for (;;) {
        const batch = idle.length > 0 ? next() : undefined;
        if (!batch && working.size === 0) return;
        if (!batch) await Promise.race(working);
        else if (!batch.node) this.note(new Failure('CLUSTERDOWN Hash slot not served', 'unavailable'));
        else if (!this.isResting(batch.node)) {
          const reader = idle.pop()!;
          const work = this.readBatch(reader, batch.node, batch, controls, layout).then(() => {
            working.delete(work);
            reader.release?.();
            idle.push(reader);
          });
          working.add(work);
        }
      }
    } finally {
      this.halted = true;
      const ended = Promise.allSettled(working);
      await Promise.all(readers.map((reader) => reader.close()));
      await ended;
      for (const reader of readers) reader.release?.();
    }
  }

  private newReader(layout: Layout): Reader {
    const { folder, topology } = this.tools;
    const { login, abilities } = topology;
    if (!folder.record.allTypes) return new StringReader(layout, login);
    return new TypedReader({ layout, login, abilities, spool: new Spool(folder.own('spool')) });
  }

  private readonly isResting = (node: Endpoint): boolean => (this.strikes.get(node) ?? 0) >= STRIKES_TO_REST;

  private note(failure: Failure): void {
    if (this.tools.topology.login.signal.aborted) return;
    this.failure = failure;
    this.answered ||= failure.isReply;
  }

  private async readBatch(
    reader: Reader,
    node: Endpoint,
    batch: Batch,
    controls: Controls,
    layout: Layout,
  ): Promise<void> {
    const { folder, topology, pace } = this.tools;
    const hasSuspects = controls.exist && batch.ids.some((id) => folder.ledger.entries[id] !== 0);
    const wanted = Math.min(
      pace.controls,
      batch.isPiece ? Math.max(LEAST_CONTROLS_IN_A_PIECE, batch.ids.length) : Infinity,
    );
    const drawn = hasSuspects ? controls.draw(node, wanted) : undefined;
    await pace.wait(batch.keys.length + (drawn?.keys.length ?? 0));
    if (this.halted) return;
    const { answers, failure, controlAnswers } = await readWithControls(reader, node, batch.keys, drawn);
    if (this.halted) return;
    if (failure && !layout.slots && /^(CROSSSLOT|MOVED|ASK) /.test(failure.message)) {
      topology.isCluster = this.halted = true;
      return;
    }
    const unanswered = await this.record(batch, answers, controlAnswers);
    const anyAnswer = unanswered.ids.length < batch.ids.length;
    if (failure) this.note(failure);
    this.strikes.set(node, anyAnswer || !failure ? 0 : (this.strikes.get(node) ?? 0) + STRIKES[failure.kind]);
    if (failure && failure.kind !== 'unavailable' && unanswered.ids.length > 0) this.split(unanswered, batch);
    this.tools.onProgress();
  }

  private split(unanswered: Batch, batch: Batch): void {
    this.nextStartId = unanswered.ids.at(-1)! + 1;
    if (batch.ids.length === 1) return;
    const size = Math.ceil(unanswered.ids.length / SPLIT_WAYS);
    for (let at = 0; at < unanswered.ids.length; at += size)
      this.pieces.push({ ...sliceOf(unanswered, at, at + size), isPiece: true });
  }

  /** Returns the keys that got no answer. */
  private async record({ node, ids, keys }: Batch, answers: Answer[], controlAnswers?: Answer[]): Promise<Batch> {
    const { folder, pace, outlet } = this.tools;
    const { ledger } = folder;
    const hasValue = (_: unknown, place: number): boolean => isValue(answers[place]);
    const values = answers.every(isValue) ? answers : answers.filter(isValue);
    const found = values.length === keys.length ? keys : keys.filter(hasValue);
    // First the file, then the ledger: if the disk is full, the keys stay open.
    const bytes = outlet ? await folder.pour(outlet, found, values) : folder.append(found, values);
    const nils = values.length === keys.length ? 0 : answers.filter(isNil).length;
    // Without controls, the batch is its own measure, on the cautious view that all its other nils are false.
    const weight = controlAnswers ? weightAmong(controlAnswers) : weightOfNil(values.length + nils - 1, nils - 1);
    const unanswered: Batch = { node, ids: [], keys: [] };
    for (let place = 0; place < ids.length; place++) {
      const id = ids[place]!;
      const answer = answers[place];
      if (isValue(answer)) ledger.markFound(id, sizeOf(answer));
      else if (answer === null) ledger.addNil(id, weight);
      else if (answer === 'false-nil') ledger.clearNils(id);
      else if (answer === 'wrong-type') ledger.markWrongType(id);
      else if (answer === 'refused') ledger.markRefused(id);
      else {
        unanswered.ids.push(id);
        unanswered.keys.push(keys[place]!);
      }
    }
    const read = ids.length - unanswered.ids.length;
    if (read > 0) pace.answered(read, bytes);
    this.answered ||= read > 0;
    this.read += read;
    this.withValue += values.length;
    return unanswered;
  }
}
