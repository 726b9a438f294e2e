import type { Settings } from '../../shared/settings/index.ts';
import { useDesktop, useSettings, useTilde } from '../kit/index.ts';
import { Draft } from './draft.ts';

let open: { draft: Draft; startedFrom: string } | undefined;

const pairingOf = (settings: Settings): string =>
  JSON.stringify([settings['sync.server'], settings['sync.folder'], settings['sync.identity']]);

/** Returns a function that gives the open draft. It begins anew if the set-up was changed elsewhere meanwhile. */
export function useOpenDraft(): () => Draft {
  const settings = useSettings();
  const tilde = useTilde();
  const { computerName } = useDesktop();
  return () => {
    if (open?.startedFrom === pairingOf(settings)) return open.draft;
    closeDraft();
    const draft = new Draft({
      server: tilde(settings['sync.server']),
      identity: tilde(settings['sync.identity']),
      folder: tilde(settings['sync.folder']) || '~/SYNCBOX',
      device: settings['sync.device'] || computerName,
    });
    open = { draft, startedFrom: pairingOf(settings) };
    return draft;
  };
}

export function closeDraft(): void {
  open?.draft.back();
  open = undefined;
}

/** Where a click on a tab leads: Activity holds the set-up for as long as a change of it is open. */
export function routeTo(tab: string, settings: Settings | undefined): string {
  const isOpen = settings?.['sync.server'] && open?.startedFrom === pairingOf(settings);
  return tab === 'activity' && isOpen ? 'activity/setup' : tab;
}
