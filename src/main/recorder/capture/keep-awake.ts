import { type ChildProcess, spawn } from 'node:child_process';
import * as logged from '../../../shared/texts/recorder-log.ts';
import type { Log } from '../../platform/feature.ts';

/** `cat` ends when its input closes, so the hold cannot outlive the engine. */
const COMMAND =
  process.platform === 'darwin'
    ? ['caffeinate', '-i', 'cat']
    : ['systemd-inhibit', '--what=sleep:idle', '--who=SYNCBOX', '--why=Recording', 'cat'];

export class KeepAwake {
  private holder?: ChildProcess;

  constructor(private readonly log: Log) {}

  set(wanted: boolean): void {
    if (wanted === Boolean(this.holder)) return;
    this.holder?.stdin?.end();
    this.holder = wanted ? spawn(COMMAND[0]!, COMMAND.slice(1), { stdio: ['pipe', 'ignore', 'ignore'] }) : undefined;
    const report = (): void => this.log.info(logged.cannotKeepAwake(COMMAND[0]!));
    this.holder?.on('error', report).on('exit', (code) => code && report());
    this.holder?.stdin?.on('error', () => {});
  }
}
