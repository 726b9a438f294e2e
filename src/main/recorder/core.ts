import type { RecorderEvents } from '../../shared/control/recorder.ts';
import type { Notice } from '../../shared/notice.ts';
import type { Text } from '../../shared/text.ts';
import type { FeatureContext } from '../platform/feature.ts';
import type { Guide } from './guide/guide.ts';
import type { Store } from './store.ts';

/** What every part of the recorder shares. */
export interface Core {
  context: FeatureContext;
  store: Store;
  guide: Guide;
  /** Aborts when the engine stops. */
  stopping: AbortSignal;
  /** Wakes the scheduler and tells the clients, once the current transaction is over. */
  changed(what: RecorderEvents['recorder.changed']): void;
  /** Has the rules applied again, once the current transaction is over. */
  rulesAreDue(): void;
  notify(level: Notice['level'], category: string, title: Text, body: Text, file?: string): void;
}
