import type { HarvestCounts } from '../../shared/harvest.ts';

/** The outcomes. A smaller entry is an open key: its evidence of absence, then two bits that count its nils. */
export const FOUND = 0xffff;
/** Too large to be read again as a control while there are others. */
export const FOUND_LARGE = 0xfffe;
export const ABSENT = 0xfffd;
export const WRONG_TYPE = 0xfffc;
/** Forbidden to this login: unresolved, but not asked for again in this run. */
export const REFUSED = 0xfffb;

const LARGE_VALUE_BYTES = 4096;
const LEAST_NILS = 3;
const ODDS_AGAINST_A_WRONG_VERDICT = 1000;
const STEPS_PER_BIT = 64;
const MOST_EVIDENCE = 60 * STEPS_PER_BIT;

export const isOpen = (entry: number): boolean => entry < REFUSED;

/**
 * What a nil is worth when, in the same request, `nils` of `asked` keys that exist came back nil too.
 *
 * For a key that exists, a nil's chance times this weight averages at most 1, whatever the true rate of false nils.
 * So the product of its weights ever reaches T with a chance of at most 1/T (Ville's inequality).
 */
export function weightOfNil(asked: number, nils: number): number {
  return (asked + 1) / (nils + 1);
}

export function tallyOf(entries: Uint16Array): Omit<HarvestCounts, 'rounds'> {
  let [found, absent, wrongType] = [0, 0, 0];
  for (let id = 0; id < entries.length; id++) {
    const entry = entries[id]!;
    if (entry >= FOUND_LARGE) found++;
    else if (entry === ABSENT) absent++;
    else if (entry === WRONG_TYPE) wrongType++;
  }
  return { total: entries.length, found, absent, wrongType, unresolved: entries.length - found - absent - wrongType };
}

/** What is known of every key, by its place in the list, in two bytes each. */
export class Ledger {
  private found = 0;
  private absent = 0;
  private wrongType = 0;
  refused = 0;
  /** Grows whenever the job comes closer to its end. */
  advances = 0;
  private readonly enoughEvidence: number;

  constructor(readonly entries: Uint16Array) {
    this.enoughEvidence = Math.ceil(Math.log2(ODDS_AGAINST_A_WRONG_VERDICT * entries.length) * STEPS_PER_BIT);
    ({ found: this.found, absent: this.absent, wrongType: this.wrongType } = tallyOf(entries));
    for (let id = entries.indexOf(REFUSED); id >= 0; id = entries.indexOf(REFUSED, id)) entries[id] = 0;
  }

  get counts(): Omit<HarvestCounts, 'rounds'> {
    const { found, absent, wrongType } = this;
    const total = this.entries.length;
    return { total, found, absent, wrongType, unresolved: total - found - absent - wrongType };
  }

  /** How many keys are still worth asking for. */
  get open(): number {
    return this.counts.unresolved - this.refused;
  }

  markFound(id: number, valueBytes: number): void {
    this.entries[id] = valueBytes > LARGE_VALUE_BYTES ? FOUND_LARGE : FOUND;
    this.found++;
    this.advances++;
  }

  markWrongType(id: number): void {
    this.entries[id] = WRONG_TYPE;
    this.wrongType++;
    this.advances++;
  }

  markRefused(id: number): void {
    this.entries[id] = REFUSED;
    this.refused++;
  }

  /** The key exists, so its earlier nils were false too. */
  clearNils(id: number): void {
    this.entries[id] = 0;
  }

  addNil(id: number, weight: number): void {
    const before = this.entries[id]!;
    const evidence = Math.min(MOST_EVIDENCE, (before >> 2) + Math.floor(Math.log2(weight) * STEPS_PER_BIT));
    this.entries[id] = (evidence << 2) | Math.min(LEAST_NILS, (before & 3) + 1);
    // A first nil is not counted: a key that is denied and admitted by turns would advance for ever.
    if (before !== 0 && this.entries[id] !== before) this.advances++;
  }

  /** Gives the verdict "absent" where it is earned. Call it between rounds. */
  judge(): void {
    if (this.open === 0) return;
    const { entries } = this;
    const hasNils = (entry: number): boolean => (entry & 3) === LEAST_NILS;
    // With no key found there is nothing to measure by; but while one is unanswered, it may yet be found.
    const nilsDecide = this.found === 0 && entries.every((entry) => !isOpen(entry) || hasNils(entry));
    for (let id = 0; id < entries.length; id++) {
      const entry = entries[id]!;
      if (!isOpen(entry) || !hasNils(entry) || !(nilsDecide || entry >> 2 >= this.enoughEvidence)) continue;
      entries[id] = ABSENT;
      this.absent++;
      this.advances++;
    }
  }
}
