import type { Reservation } from '../../shared/control/recorder.ts';
import { problemOf } from '../../shared/problem.ts';
import { outcomeTitle } from '../../shared/texts/recorder.ts';
import { call, confirm, toast, useText } from '../kit/index.ts';

/**
 * Returns the function that cancels a booking and says whether it did. The engine decides whether that would stop a
 * recording, which may have begun since the button was drawn.
 */
export function useCancel(): (reservation: Pick<Reservation, 'id' | 'title'>) => Promise<boolean> {
  const t = useText();
  return async ({ id, title }) => {
    try {
      await call('recorder.cancel', { id, unlessRecording: true });
      toast(t(outcomeTitle('cancelled', title)), () => call('recorder.undo', { cancelled: id }));
      return true;
    } catch (error) {
      if (problemOf(error).code !== 'recording-now') throw error;
    }
    const stop = await confirm({
      title: t(`Stop recording ${title}?`, `「${title}」の録画を止めますか？`),
      detail: t(
        'It is being recorded now. What has been recorded so far is kept.',
        '現在録画中です。ここまでの録画は残ります。',
      ),
      action: t('Stop recording', '録画を止める'),
    });
    if (stop) await call('recorder.cancel', { id });
    return stop;
  };
}
