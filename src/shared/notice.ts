import type { Text } from './text.ts';

export type FeatureName = 'sync' | 'recorder' | 'harvest';

/** Something worth a native notification. The desktop filters by `level`. */
export interface Notice {
  /** `problem`: needs the user. `normal`: shown by default. `verbose`: shown only at the level "all". */
  level: 'problem' | 'normal' | 'verbose';
  /** A newer notice replaces an older one of the same category. */
  category: string;
  title: Text;
  body: Text;
  /** Where a click leads: an absolute path to reveal, or a tab of the window. */
  target: { file: string } | { tab: 'activity' | 'history' | 'recorder' | 'harvest' | 'settings' };
}
