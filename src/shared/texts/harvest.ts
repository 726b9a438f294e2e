import type { HarvestCounts, HarvestProgress, HarvestResult } from '../harvest.ts';
import { grouped, type Text, text } from '../text.ts';

/** At most four digits: 950, 12k, 3.4M. */
export function brief(count: number): string {
  if (count < 9999.5) return String(Math.round(count));
  return count < 999_500 ? `${Math.round(count / 1000)}k` : `${(count / 1e6).toFixed(1)}M`;
}

export function clock(seconds: number): string {
  const whole = Math.ceil(seconds);
  const two = (part: number): string => String(Math.floor(part)).padStart(2, '0');
  const hours = whole >= 3600 ? `${Math.floor(whole / 3600)}:` : '';
  return `${hours}${two((whole / 60) % 60)}:${two(whole % 60)}`;
}

export function progressLine(progress: HarvestProgress, number = grouped): Text {
  const { phase, counts, secondsToGo, trouble } = progress;
  if (phase === 'listing')
    return text(`Listing keys: ${grouped(counts.total)}`, `キーを列挙中: ${grouped(counts.total)} 件`);
  if (phase === 'writing') return text('Writing the results', '結果を書き出し中');
  const [read, valued, left, rate] = [progress.read, progress.withValue, counts.unresolved, progress.keysPerSecond].map(
    number,
  );
  const toGo = secondsToGo === undefined ? undefined : clock(secondsToGo);
  return text(
    `Round ${counts.rounds}: ${read} read, ${valued} with a value, ${left} left, ${rate}/s${toGo ? `, ${toGo} to go` : ''}${trouble ? ` (${trouble})` : ''}`,
    `ラウンド ${counts.rounds}: 読み取り ${read}、値あり ${valued}、残り ${left}、毎秒 ${rate} 件${toGo ? `、あと ${toGo}` : ''}${trouble ? `（${trouble}）` : ''}`,
  );
}

export function countsLine(counts: HarvestCounts): Text {
  const [total, found, absent, wrongType, unresolved] = [
    counts.total,
    counts.found,
    counts.absent,
    counts.wrongType,
    counts.unresolved,
  ].map(grouped);
  return text(
    `${total} ${counts.total === 1 ? 'key' : 'keys'} in ${counts.rounds} ${counts.rounds === 1 ? 'round' : 'rounds'}: ${found} found, ${absent} absent, ${wrongType} of the wrong type, ${unresolved} unresolved.`,
    `全 ${total} 件（${counts.rounds} ラウンド）: 取得 ${found}、存在しない ${absent}、型違い ${wrongType}、未解決 ${unresolved}。`,
  );
}

export const oldResultsKept = text(
  'The folder keeps its earlier results until the new ones are whole.',
  '新しい結果がそろうまで、フォルダーには以前の結果が残ります。',
);

export const endings: Record<HarvestResult['ending'] | 'failed', Text> = {
  finished: text('Harvest finished', '収集が完了しました'),
  'already-finished': text('This harvest was already finished', 'この収集はすでに完了しています'),
  'gave-up': text('Harvest ended with keys left', '未解決のキーを残して収集を終了しました'),
  stopped: text('Harvest stopped', '収集を停止しました'),
  failed: text('Harvest failed', '収集に失敗しました'),
};
