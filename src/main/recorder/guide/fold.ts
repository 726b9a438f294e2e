const MARK_WORDS =
  '[字再新終二多解双手デ天交映無料前後初生販声吹演投捕他SBNPW]|SS|HV|SD|MV|HD|PPV|[48]K|HDR|5\\.1|22\\.2|字幕|吹替|無料';
/** ARIB's enclosed characters. NFKC would leave their bare contents, fused with the title. */
const ENCLOSED_MARKS = /\ud83c[\udd30-\udd4f\udd9b-\uddac\ude00-\ude3b]|[\u26bf\u3299]/g;
const BRACKETED_MARKS = new RegExp(`[\\[【](?:${MARK_WORDS})[\\]】]|\\([字再新終二]\\)`, 'g');
const IGNORED = /(?![#&%@])[\p{P}\p{Cf}\p{Cc}\ufe00-\ufe0f\u0300-\u036f~`\u2190-\u21ff\u25a0-\u266f]/u;

const SPACE = 0x20;
const DROPPED = 1;
/** What each UTF-16 unit folds to; filled as they are met. */
const foldedUnits = new Uint16Array(0x10000);
let scratch = new Uint16Array(1024);
let edges = new Uint8Array(1025);

/** Japanese has no spaces, so a word may begin and end at any of its characters, as it may at a symbol. */
export const UNSPACED = 1;
const [LETTER, DIGIT] = [2, 3];
const kinds = new Uint8Array(0x10000);

export function kindOf(unit: number): number {
  if (kinds[unit]) return kinds[unit];
  const character = String.fromCharCode(unit);
  const isLetter = /[\p{Script=Latin}\p{Script=Greek}\p{Script=Cyrillic}]/u.test(character);
  return (kinds[unit] = isLetter ? LETTER : /\d/.test(character) ? DIGIT : UNSPACED);
}

function foldUnit(unit: number): number {
  const character = String.fromCharCode(unit);
  if (/\s/.test(character)) return SPACE;
  if (IGNORED.test(character)) return DROPPED;
  if (unit >= 0x3041 && unit <= 0x3096) return unit + 0x60; // Hiragana becomes katakana.
  const lower = character.toLowerCase();
  return (unit < 0x250 ? lower.normalize('NFD') : lower).charCodeAt(0);
}

export function withoutMarks(words: string): string {
  return words.replace(ENCLOSED_MARKS, '').normalize('NFKC').replace(BRACKETED_MARKS, '');
}

export interface FoldedUnits {
  units: Uint16Array;
  /** 1 at each position, the end included, where a word may begin or end. */
  edges: Uint8Array;
}

/** As `fold`, without making a string. The result holds until the next call. */
export function foldToUnits(words: string): FoldedUnits {
  const plain = withoutMarks(words);
  if (plain.length > scratch.length)
    [scratch, edges] = [new Uint16Array(plain.length), new Uint8Array(plain.length + 1)];
  let length = 0;
  let spaced = false;
  let lastKind = UNSPACED;
  for (let at = 0; at < plain.length; at++) {
    const raw = plain.charCodeAt(at);
    const unit = (foldedUnits[raw] ||= foldUnit(raw));
    if (unit === SPACE) spaced = true;
    if (unit <= SPACE) {
      lastKind = UNSPACED;
      continue;
    }
    // Japanese is spaced at whim, but in alphabets a space keeps "car trouble" from holding "art".
    if (spaced && length > 0 && unit < 0x3000 && scratch[length - 1]! < 0x3000) {
      edges[length] = 1;
      scratch[length++] = SPACE;
    }
    const kind = kindOf(unit);
    edges[length] = kind === UNSPACED || kind !== lastKind ? 1 : 0;
    scratch[length++] = unit;
    lastKind = kind;
    spaced = false;
  }
  edges[length] = 1;
  return { units: scratch.subarray(0, length), edges };
}

export function stringOf(units: Uint16Array): string {
  return Buffer.from(units.buffer, 0, units.byteLength).toString('utf16le');
}

/** The form in which text is compared: blind to case, width, kana script, accents, punctuation and marks like [字]. */
export function fold(words: string): string {
  return stringOf(foldToUnits(words).units);
}

/** What two spellings of one name have in common: "Spider-Man", "Spider Man" and "Spiderman". */
export function nameOf(words: string): string {
  return fold(words).replaceAll(' ', '');
}

/** In order, with repeats. */
export function wordsOf(phrase: string): string[] {
  return phrase
    .split(/\s+/)
    .flatMap((word) => fold(word).split(' '))
    .filter(Boolean);
}

export function foldWords(phrase: string): string[] {
  return [...new Set(wordsOf(phrase))];
}

export function hasJapanese(words: string): boolean {
  return /[\u3040-\u30ff\u4e00-\u9fff\uff66-\uff9f]/.test(words);
}

/** The marks in a text, such as 字 and 再, in whichever of their three spellings. */
export function marksOf(words: string): string[] {
  const marks = [...(words.match(ENCLOSED_MARKS) ?? []), ...(words.normalize('NFKC').match(BRACKETED_MARKS) ?? [])];
  return marks.map((mark) => mark.normalize('NFKC').replace(/[[\]【】()]/g, ''));
}
