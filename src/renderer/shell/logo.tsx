import type { JSX } from 'preact';
import icon from '../../../assets/icon.svg';

export function Logo({ size }: { size: number }): JSX.Element {
  return <img src={icon} width={size} height={size} alt="" draggable={false} />;
}
