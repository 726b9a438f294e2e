import type { Control } from '../../shared/control/index.ts';
import type { RecorderStatus } from '../../shared/control/recorder.ts';
import type { Activity, SyncStatus } from '../../shared/control/sync.ts';
import type { Settings } from '../../shared/settings/index.ts';

const RECENT_FILES = 6;
/** More are fetched than shown, as one file may have changed many times. */
const FETCHED = 50;

const newestOfEach = (activity: Activity[]): Activity[] =>
  activity
    .filter(({ path }, index) => activity.findIndex((other) => other.path === path) === index)
    .slice(0, RECENT_FILES);

export interface Mirrored {
  settings?: Settings;
  sync?: SyncStatus;
  recorder?: RecorderStatus;
  recent: Activity[];
}

/** The desktop's copy of what the engine last said. */
export class EngineMirror {
  current: Mirrored = { recent: [] };

  constructor(
    private readonly engine: Control,
    private readonly onChange: () => void,
  ) {
    engine.on('settings', (settings) => this.update({ settings }));
    engine.on('sync.status', (sync) => this.update({ sync }));
    engine.on('recorder.status', (recorder) => this.update({ recorder }));
    engine.on('sync.activity', (added) => this.update({ recent: newestOfEach([...added, ...this.current.recent]) }));
  }

  /** Forgets everything, so that a dead engine never looks idle, and asks again of one that runs. */
  reset(): void {
    this.current = { recent: [] };
    this.onChange();
    void Promise.allSettled([
      this.engine.call('settings.get', {}).then((settings) => this.update({ settings })),
      this.engine.call('sync.status', {}).then((sync) => this.update({ sync })),
      this.engine.call('recorder.status', {}).then((recorder) => this.update({ recorder })),
      this.engine.call('sync.activity', { limit: FETCHED }).then((all) => this.update({ recent: newestOfEach(all) })),
    ]);
  }

  private update(changes: Partial<Mirrored>): void {
    this.current = { ...this.current, ...changes };
    this.onChange();
  }
}
