/** A reservation's need for a tuner. */
export interface Claim {
  id: number;
  start: number;
  stop: number;
  /** Set when a tuner server with known tuners receives it. */
  tuning?: Tuning;
}

export interface Tuning {
  server: number;
  /** For each of the server's tuners, the bands that it receives. */
  tuners: string[][];
  band: string;
  /** Claims on one frequency share a tuner. */
  frequency: string;
}

export interface Window {
  from: number;
  until: number;
}

type Granted = Claim & Window;

/** Whether each frequency can have a tuner of its own: bipartite matching by augmenting paths. */
function tunersSuffice(tuners: string[][], bands: string[]): boolean {
  const holders = new Map<number, number>();
  const place = (need: number, tried: Set<number>): boolean =>
    tuners.some((receives, tuner) => {
      if (tried.has(tuner) || !receives.includes(bands[need]!)) return false;
      tried.add(tuner);
      if (holders.has(tuner) && !place(holders.get(tuner)!, tried)) return false;
      holders.set(tuner, need);
      return true;
    });
  return bands.every((_, need) => place(need, new Set()));
}

function canRunTogether(claim: Claim, others: Claim[], limit: number): boolean {
  if (limit > 0 && others.length >= limit) return false;
  if (!claim.tuning) return true;
  const { server, tuners } = claim.tuning;
  const tunings = [claim, ...others].flatMap(({ tuning }) => (tuning?.server === server ? tuning : []));
  const bands = new Map(tunings.map(({ band, frequency }) => [`${band} ${frequency}`, band]));
  return tunersSuffice(tuners, [...bands.values()]);
}

function overlapping(granted: Granted[], claim: Claim, from: number, until: number): Granted[] {
  return granted.filter((other) => other.from < until && other.until > from && other.id !== claim.id);
}

function fits(claim: Claim, from: number, until: number, granted: Granted[], limit: number): boolean {
  if (from >= until) return true;
  const near = overlapping(granted, claim, from, until);
  const busiest = [from, ...near.map((other) => other.from).filter((time) => time > from)];
  return busiest.every((time) => canRunTogether(claim, overlapping(near, claim, time, time + 1), limit));
}

/** The ids of the granted claims that keep a claim from its tuner. */
export function rivalsOf(claim: Claim, granted: Claim[], limit: number): number[] {
  const during = granted.filter(({ start, stop }) => start < claim.stop && stop > claim.start);
  const { tuning } = claim;
  const sharesTuners = ({ tuning: other }: Claim): boolean =>
    other !== undefined &&
    other.server === tuning?.server &&
    tuning.tuners.some((bands) => bands.includes(tuning.band) && bands.includes(other.band));
  return during.filter((other) => (limit > 0 && during.length >= limit) || sharesTuners(other)).map(({ id }) => id);
}

/**
 * Says when each claim records; one that gets no window is in conflict. Claims come in order of right. Programmes
 * themselves are placed first, then the margins before them, then those after: so margins give way first.
 */
export function planWindows(claims: Claim[], now: number, margin: number, limit: number): Map<number, Window> {
  const granted: Granted[] = [];
  const unlimited = (claim: Claim): boolean => limit === 0 && !claim.tuning;
  for (const claim of claims) {
    const [from, until] = [Math.max(claim.start, now), Math.max(claim.stop, now)];
    if (unlimited(claim) || fits(claim, from, until, granted, limit)) granted.push({ ...claim, from, until });
  }
  for (const claim of granted) {
    const wanted = Math.max(claim.start - margin, now);
    const near = unlimited(claim) ? [] : overlapping(granted, claim, wanted, claim.from);
    const choices = [wanted, ...near.map((other) => other.until)].sort((a, b) => a - b);
    claim.from = choices.find((from) => from < claim.from && fits(claim, from, claim.from, near, limit)) ?? claim.from;
  }
  for (const claim of granted) {
    const wanted = claim.stop + margin;
    const near = unlimited(claim) ? [] : overlapping(granted, claim, claim.until, wanted);
    const choices = [wanted, ...near.map((other) => other.from)].sort((a, b) => b - a);
    claim.until = choices.find((to) => to > claim.until && fits(claim, claim.until, to, near, limit)) ?? claim.until;
  }
  return new Map(granted.map(({ id, from, until }) => [id, { from, until }]));
}
