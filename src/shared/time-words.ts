import { type Text, text } from './text.ts';

type Time = string | number;

const timeFormats = new Map<string, Intl.DateTimeFormat>();

/** "14:05" today, "Mar 3, 14:05" this year, and with the year otherwise. */
export function formatTime(time: Time, now = Date.now()): Text {
  const [date, today] = [new Date(time), new Date(now)];
  const options: Intl.DateTimeFormatOptions = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' };
  if (date.toDateString() !== today.toDateString()) Object.assign(options, { month: 'short', day: 'numeric' });
  if (date.getFullYear() !== today.getFullYear()) options.year = 'numeric';
  const inLanguage = (language: string): string => {
    const key = `${language} ${Object.keys(options)}`;
    if (!timeFormats.has(key)) timeFormats.set(key, new Intl.DateTimeFormat(language, options));
    return timeFormats.get(key)!.format(date);
  };
  return text(inLanguage('en'), inLanguage('ja'));
}

/** "45 s", "12 min", "1 h 5 min". */
export function formatDuration(seconds: number): Text {
  const whole = Math.max(0, Math.round(seconds));
  if (whole < 60) return text(`${whole} s`, `${whole} 秒`);
  const [hours, minutes] = [Math.floor(Math.round(whole / 60) / 60), Math.round(whole / 60) % 60];
  if (hours === 0) return text(`${minutes} min`, `${minutes} 分`);
  if (minutes === 0) return text(`${hours} h`, `${hours} 時間`);
  return text(`${hours} h ${minutes} min`, `${hours} 時間 ${minutes} 分`);
}

/** "just now", "5 min ago", "3 h ago", and the date after a day. */
export function formatAge(time: Time, now = Date.now()): Text {
  const minutes = Math.floor((now - new Date(time).getTime()) / 60_000);
  const hours = Math.floor(minutes / 60);
  if (minutes < 1) return text('just now', 'たった今');
  if (hours < 1) return text(`${minutes} min ago`, `${minutes} 分前`);
  return hours < 24 ? text(`${hours} h ago`, `${hours} 時間前`) : formatTime(time, now);
}
