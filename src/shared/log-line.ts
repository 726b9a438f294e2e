import { type Text, text } from './text.ts';

export interface LogLine {
  time: string;
  level: 'debug' | 'info' | 'warn' | 'error';
  feature: string;
  /** In English. */
  message: string;
  /** The message in Japanese. Version 0.1.0 wrote none, and other programs' words have none. */
  ja?: string;
}

export const logText = ({ message, ja }: LogLine): Text => text(message, ja ?? message);
