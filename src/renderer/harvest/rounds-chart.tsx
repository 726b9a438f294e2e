import type { JSX } from 'preact';
import { grouped } from '../../shared/text.ts';
import { useText } from '../kit/index.ts';

const MOST_BARS = 40;
const LEAST_PLACES = 12;
const HEIGHT = 48;

/** Keys left at the start and after each round. The scale is logarithmic, or the last few keys would not show. */
export function RoundsChart({ total, leftByRound }: { total: number; leftByRound: number[] }): JSX.Element {
  const t = useText();
  const bars = [total, ...leftByRound].map((left, round) => ({ left, round })).slice(-MOST_BARS);
  const caption = t('Keys left per round (log scale)', 'ラウンドごとの残り（対数）');
  const width = 100 / Math.max(bars.length, LEAST_PLACES);
  return (
    <figure class="harvest-chart">
      <svg role="img" height={HEIGHT} aria-label={`${caption}: ${bars.map(({ left }) => grouped(left)).join(' → ')}`}>
        {bars.map(({ left, round }, place) => {
          const height = Math.max(1, (HEIGHT * Math.log1p(left)) / Math.log1p(total || 1));
          const name = round === 0 ? t('At the start', '開始時') : t(`After round ${round}`, `ラウンド ${round} の後`);
          return (
            <rect
              class={round === 0 ? 'start' : ''}
              x={`${place * width}%`}
              width={`${width * 0.8}%`}
              y={HEIGHT - height}
              height={height}
              rx={1.5}
            >
              <title>{`${name}: ${grouped(left)}`}</title>
            </rect>
          );
        })}
      </svg>
      <figcaption class="muted small">{caption}</figcaption>
    </figure>
  );
}
