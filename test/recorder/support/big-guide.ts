import { closeSync, openSync, writeSync } from 'node:fs';
import { MINUTE, programmeXml } from './guides.ts';

const KANA = [
  ...'あいうえおかきくけこさしすせそたちつてとなにぬねのはひふへほまみむめもらりるれろんアイウカキクサシスタテトナニハフマミラリルレンー',
];
const KANJI = Array.from({ length: 2000 }, (_, index) => String.fromCharCode(0x4e00 + index * 7));
const LATIN = [...'etaoinshrdlcumwfgypbvk'];

/** Writes a guide of made-up words, whose frequencies fall off as a language's do. Returns the words, commonest first. */
export function writeBigGuide(file: string, count: number, language: 'en' | 'ja', seed = 1) {
  const random = () => (seed = (seed * 48271) % 0x7fffffff) / 0x7fffffff;
  const pick = <T>(items: T[]) => items[Math.floor((items.length + 1) ** random()) - 1];
  const spell = (letters: string[], length: number) => Array.from({ length }, () => pick(letters)).join('');
  const word = () =>
    language === 'en'
      ? spell(LATIN, 3 + random() * 7)
      : random() < 0.5
        ? spell(KANJI, 2)
        : spell(KANA, 2 + random() * 4);
  const words = [...new Set(Array.from({ length: 60_000 }, word))];
  const line = (length: number) => Array.from({ length }, () => pick(words)).join(language === 'en' ? ' ' : '');
  const [perChannel, first] = [500, Math.ceil(Date.now() / (30 * MINUTE)) * 30 * MINUTE + 30 * MINUTE];
  const output = openSync(file, 'w');
  writeSync(output, '<?xml version="1.0" encoding="UTF-8"?>\n<tv>\n');
  for (let made = 0; made < count; made += perChannel) {
    const shows = Array.from({ length: Math.min(perChannel, count - made) }, (_, slot) =>
      programmeXml({
        channel: `ch${made / perChannel}`,
        start: first + slot * 30 * MINUTE,
        title: language === 'en' ? line(3) : `${line(4)}\u3000＃${slot}[字]`,
        description: language === 'en' ? `${line(22)}.` : `${line(14)}、${line(14)}。`,
      }),
    );
    writeSync(output, shows.join(''));
  }
  writeSync(output, '</tv>\n');
  closeSync(output);
  return words;
}
