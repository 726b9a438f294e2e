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

/** As `fold`, without making a string. The result holds until the next call. */
export function foldToUnits(words: string): Uint16Array {
  const plain = withoutMarks(words);
  if (plain.length > scratch.length) scratch = new Uint16Array(plain.length);
  let length = 0;
  let spaced = false;
  for (let at = 0; at < plain.length; at++) {
    const raw = plain.charCodeAt(at);
    const unit = (foldedUnits[raw] ||= foldUnit(raw));
    if (unit === SPACE) spaced = true;
    if (unit <= SPACE) continue;
    // Japanese is spaced at whim, but in alphabets a space keeps "car trouble" from holding "art".
    if (spaced && length > 0 && unit < 0x3000 && scratch[length - 1]! < 0x3000) scratch[length++] = SPACE;
    scratch[length++] = unit;
    spaced = false;
  }
  return scratch.subarray(0, length);
}

/** The form in which text is compared: blind to case, width, kana script, accents, punctuation and marks like [字]. */
export function fold(words: string): string {
  const units = foldToUnits(words);
  return Buffer.from(units.buffer, 0, units.byteLength).toString('utf16le');
}

export function foldWords(words: string): string[] {
  return [...new Set(words.split(/\s+/).flatMap((word) => fold(word).split(' ')))].filter(Boolean);
}
