import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type HarvestHooks, runHarvest } from '../../src/main/harvest/job.ts';
import type { HarvestRequest } from '../../src/shared/harvest.ts';
import type { Sandbox } from '../support/sandbox.ts';

/** A key file and an output folder. */
export class Job {
  readonly keysFile: string;
  readonly out: string;

  constructor(sandbox: Sandbox, keys: string[] | Buffer, name = 'job') {
    this.keysFile = sandbox.path(`${name}.keys`);
    this.out = sandbox.path(name);
    writeFileSync(this.keysFile, Array.isArray(keys) ? asText(keys) : keys);
  }

  run(redis: string, more: Partial<HarvestRequest> = {}, hooks: Partial<HarvestHooks> = {}) {
    const request = { keysFile: more.match ? undefined : this.keysFile, out: this.out, redis, ...more };
    return runHarvest(request, { signal: new AbortController().signal, onProgress() {}, ...hooks });
  }

  args(redis: string, ...more: string[]) {
    return ['harvest', this.keysFile, '--redis', redis, '--out', this.out, ...more];
  }

  read(name: string) {
    return readFileSync(join(this.out, name));
  }

  /** The lines of `final.jsonl`, by key. */
  rows(): Record<string, any> {
    const rows = this.lines('final.jsonl').map((line) => JSON.parse(line));
    return Object.fromEntries(rows.map((row) => [row.key ?? row.keyBase64, row]));
  }

  /** Sorted. */
  lines(name = 'final.res', encoding: BufferEncoding = 'utf8') {
    const lines = readFileSync(join(this.out, name), encoding).split('\n');
    if (lines.pop() !== '') throw new Error(`${name} ends in a torn line`);
    return lines.sort();
  }
}

export const asText = (lines: string[]) => lines.map((line) => `${line}\n`).join('');
export const keysOf = (pairs: [string, string][]) => pairs.map(([key]) => key);
export const linesOf = (pairs: [string, string][]) => pairs.map((pair) => pair.join('\t')).sort();
export const problem = (code: string) => ({ problem: { code } });
