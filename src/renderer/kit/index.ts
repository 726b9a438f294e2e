// All that a tab needs. `tab.ts` says how one is added, `theme.css` has the colours and helper classes, and
// icons come from lucide-preact. In tests, `DesktopApp` (test/support/desktop-app.ts) launches the real app.
export { Button, IconButton } from './buttons.tsx';
export { openFolder, pickPath, reveal, useDesktop, useLanguage, useText, useTilde } from './desktop.ts';
export { confirm, Dialog } from './dialog.tsx';
export { call, type Query, useAction, useEvent, useLive, useQuery } from './engine.ts';
export { Choice, Field, PathField, SearchField, Segmented, Select, Switch, TextArea, TextField } from './fields.tsx';
export { formatAge, formatDuration, formatTime, useNow } from './format.ts';
export { Badge, Card, List, Page, Progress, Row, Section, type Tone } from './layout.tsx';
export {
  SettingPath,
  SettingRow,
  SettingSecret,
  SettingSelect,
  SettingSwitch,
  SettingText,
  useSettings,
} from './settings.tsx';
export { ShortList } from './short-list.tsx';
export { Empty, Loaded, Loading, Note, ProblemNote } from './states.tsx';
export { showTab, type Tab, useSubview } from './tab.ts';
export { toast, toastOutcome } from './toast.tsx';
export { VirtualList } from './virtual-list.tsx';
