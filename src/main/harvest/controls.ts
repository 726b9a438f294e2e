import type { Endpoint } from './address.ts';
import type { JobFolder } from './job-folder.ts';
import type { Key } from './key.ts';
import { FOUND, FOUND_LARGE, weightOfNil } from './ledger.ts';
import { type Answer, isValue, type Reader, type Reading } from './reader.ts';
import { type Layout, masterOf } from './topology.ts';

const SAMPLE_KEYS = 4096;
const SAMPLE_BLOCKS = 64;
const LARGE_CONTROLS_BYTES = 8 * 2 ** 20;

const anyOf = <T>(items: T[]): T => items[Math.floor(Math.random() * items.length)]!;

/** A fresh sample of the keys already found. Read again, they show how often the server's nil is false. */
export class Controls {
  private readonly byNode = new Map<Endpoint | undefined, Key[]>();
  private readonly most: number;

  constructor({ list, ledger, record }: JobFolder, layout: Layout) {
    const { entries, counts } = ledger;
    const areLarge = counts.found > 0 && !entries.includes(FOUND);
    const foundBytes = record.steps.reduce((sum, { bytes }) => sum + bytes, 0);
    // With all types, a control's value is not read.
    this.most = areLarge && !record.allTypes ? Math.ceil((LARGE_CONTROLS_BYTES * counts.found) / foundBytes) : Infinity;
    if (counts.found === 0) return;
    const wanted = areLarge ? FOUND_LARGE : FOUND;
    const perBlock = Math.ceil(SAMPLE_KEYS / Math.min(SAMPLE_BLOCKS, list.blocks.length));
    const blocks = list.blocks.map((block) => ({ block, rank: Math.random() })).sort((a, b) => a.rank - b.rank);
    let sampled = 0;
    for (const { block } of blocks) {
      const { keys } = list.select(block, (id) => entries[id] === wanted);
      for (const key of keys.length > perBlock ? Array.from({ length: perBlock }, () => anyOf(keys)) : keys) {
        const node = masterOf(layout, key);
        if (!this.byNode.has(node)) this.byNode.set(node, []);
        this.byNode.get(node)!.push(key);
        sampled++;
      }
      if (sampled >= SAMPLE_KEYS) break;
    }
    this.byNode.delete(undefined);
  }

  get exist(): boolean {
    return this.byNode.size > 0;
  }

  /** Controls from `node` itself if it has any, as one node may fail while the others are sound. */
  draw(node: Endpoint, count: number): { node: Endpoint; keys: Key[] } {
    const source = this.byNode.has(node) ? node : anyOf([...this.byNode.keys()])!;
    const sample = this.byNode.get(source)!;
    return {
      node: source,
      keys: Array.from({ length: Math.min(count, this.most) }, () => anyOf(sample)),
    };
  }
}

export const isNil = (answer: Answer): boolean => answer === null || answer === 'false-nil';

/** The weight of a nil that came back among these answers of keys that exist. */
export function weightAmong(controls: Answer[]): number {
  const nils = controls.filter(isNil).length;
  return weightOfNil(controls.filter(isValue).length + nils, nils);
}

/** Spreads the controls among the keys, so that both meet the same treatment. */
export async function readWithControls(
  reader: Reader,
  node: Endpoint,
  keys: Key[],
  controls?: { node: Endpoint; keys: Key[] },
): Promise<Reading & { controlAnswers?: Answer[] }> {
  if (!controls) return reader.read(node, keys);
  if (controls.node !== node) {
    return {
      ...(await reader.read(node, keys)),
      controlAnswers: (await reader.read(controls.node, controls.keys, () => true)).answers,
    };
  }
  const length = keys.length + controls.keys.length;
  const controlsBefore = (place: number): number => Math.floor((place * controls.keys.length) / length);
  const isControl = (place: number): boolean => controlsBefore(place + 1) > controlsBefore(place);
  const mixed = Array.from({ length }, (_, place) =>
    isControl(place) ? controls.keys[controlsBefore(place)]! : keys[place - controlsBefore(place)]!,
  );
  const { answers, failure } = await reader.read(node, mixed, isControl);
  return {
    failure,
    answers: answers.filter((_, place) => !isControl(place)),
    controlAnswers: answers.filter((_, place) => isControl(place)),
  };
}
