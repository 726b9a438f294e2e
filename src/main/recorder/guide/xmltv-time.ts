import { IANAZone, DateTime } from 'luxon';
import { HOUR, MINUTE } from '../time.ts';

const TIME = /^\s*(\d{4})(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?\s*(?:([+-])(\d\d):?([0-5]\d)?|([A-Za-z]+))?\s*$/;

const MAX_KNOWN = 50_000;

/** Hours ahead of UTC. Names with several meanings, such as IST, are left out. */
// prettier-ignore
const ZONE_NAMES: Record<string, number> = {
  Z: 0, UT: 0, UTC: 0, GMT: 0, WET: 0, BST: 1, WEST: 1, CET: 1, MET: 1, CEST: 2, MEST: 2, EET: 2, EEST: 3, MSK: 3,
  HKT: 8, AWST: 8, JST: 9, KST: 9, ACST: 9.5, AEST: 10, ACDT: 10.5, AEDT: 11, NZST: 12, NZDT: 13,
  EDT: -4, EST: -5, CDT: -5, CST: -6, MDT: -6, MST: -7, PDT: -7, PST: -8, AKDT: -8, AKST: -9, HST: -10,
};

export class XmltvClock {
  /** Whether a time named no zone. */
  sawLocalTime = false;
  /** Guides repeat their times on every channel. */
  private readonly known = new Map<string, number>();
  /** By wall time, as a zone's rules are slow to consult. */
  private readonly offsets = new Map<number, number>();

  constructor(private readonly zone?: string) {}

  /** Milliseconds since 1970, or NaN. */
  read(written: string): number {
    let time = this.known.get(written);
    if (time === undefined && this.known.size < MAX_KNOWN) {
      // A copy: the parser's slice would keep its whole chunk of the file in memory.
      this.known.set(Buffer.from(written).toString(), (time = this.parse(written)));
    }
    return time ?? this.parse(written);
  }

  private parse(written: string): number {
    const parts = TIME.exec(written);
    if (!parts) return NaN;
    const [, year, month = 1, day = 1, hour = 0, minute = 0, second = 0, sign, hours, minutes = 0, name] = parts;
    const midnight = Date.UTC(+year!, +month - 1, +day);
    if (+month < 1 || +month > 12 || +day < 1 || midnight >= Date.UTC(+year!, +month)) return NaN;
    if (+hour > 24 || +minute > 59 || +second > 60) return NaN;
    const wall = midnight + +hour * HOUR + +minute * MINUTE + +second * 1000;
    if (sign) return +hours! > 14 ? NaN : wall - (sign === '-' ? -1 : 1) * (+hours! * HOUR + +minutes * MINUTE);
    if (name) return wall - (ZONE_NAMES[name.toUpperCase()] ?? NaN) * HOUR;
    this.sawLocalTime = true;
    return this.zone ? wall - this.offsetAt(wall - (wall % (15 * MINUTE)), this.zone) : wall;
  }

  private offsetAt(wall: number, zone: string): number {
    if (!this.offsets.has(wall)) {
      const local = DateTime.fromMillis(wall, { zone: 'utc' }).setZone(IANAZone.create(zone), { keepLocalTime: true });
      this.offsets.set(wall, wall - local.toMillis());
    }
    return this.offsets.get(wall)!;
  }
}
