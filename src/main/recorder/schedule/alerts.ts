import type { Text } from '../../../shared/text.ts';
import * as logged from '../../../shared/texts/recorder-log.ts';
import * as texts from '../../../shared/texts/recorder.ts';
import type { Core } from '../core.ts';
import type { ReservationRow } from '../store.ts';
import { slotView } from '../views.ts';
import { obstacleFinder } from './warnings.ts';

/** More notifications of one kind than this are sent as one. */
const MOST_AT_ONCE = 3;

interface Alert {
  kind: keyof typeof texts.manyAlerts;
  row: ReservationRow;
  title: Text;
  body: Text;
}

const keyOf = ({ kind, row, body }: Alert): string => `${row.id} ${kind === 'obstacle' ? body.en : kind}`;

/**
 * Notifies once of each booking that is in trouble. It goes by what is stored, so it does not matter who made the
 * booking, nor whether an engine was running then.
 */
export class Alerts {
  private told = new Set<string>();

  constructor(private readonly core: Core) {}

  /** The user has just been given these reservations' warnings in an answer. */
  heard(ids: number[]): void {
    const rows = ids.flatMap((id) => this.core.store.get('reservations', id) ?? []);
    for (const alert of this.standing(rows)) this.told.add(keyOf(alert));
  }

  tick(open: ReservationRow[]): void {
    const { store, context } = this.core;
    const standing = this.standing(open);
    const fresh = standing.filter((alert) => !this.told.has(keyOf(alert)));
    // A warning can come or go with a disk, which nothing else would tell the window.
    if (fresh.length > 0 || standing.length !== this.told.size) this.core.changed('reservations');
    this.told = new Set(standing.map(keyOf));
    for (const { row, body } of fresh) context.log.warn(logged.about(row.title, body));
    const lost = store.untold().map((row): Alert => {
      store.update('reservations', row.id, { untold: undefined });
      return { kind: 'lost', row, title: texts.outcomeTitle(row.state, row.title), body: row.reason! };
    });
    for (const kind of ['obstacle', 'conflict', 'lost'] as const) {
      this.send([...fresh, ...lost].filter((alert) => alert.kind === kind));
    }
  }

  private standing(rows: ReservationRow[]): Alert[] {
    const obstaclesOf = obstacleFinder(this.core);
    return rows.flatMap((row): Alert[] => {
      if (row.state === 'recording') return [];
      const title = texts.atRiskTitle(row.title);
      const alerts = obstaclesOf(row).warnings.map((body): Alert => ({ kind: 'obstacle', row, title, body }));
      if (row.state !== 'conflict') return alerts;
      const body = texts.conflictWarning(slotView(row), row.heldBy);
      return [...alerts, { kind: 'conflict', row, title: texts.conflictTitle, body }];
    });
  }

  private send(alerts: Alert[]): void {
    const { notify } = this.core;
    const rows = [...new Set(alerts.map(({ row }) => row))];
    if (rows.length > MOST_AT_ONCE) {
      const { kind, body } = alerts[0]!;
      const titles = [...new Set(rows.map(({ title }) => title))];
      return notify('problem', `recordings-${kind}`, texts.manyAlerts[kind](rows.length), texts.manyBody(titles, body));
    }
    for (const row of rows) {
      const own = alerts.filter((alert) => alert.row === row);
      const { kind, title } = own[0]!;
      const category = kind === 'obstacle' ? `at-risk-${row.id}` : `recording-${row.id}`;
      notify(
        'problem',
        category,
        title,
        texts.joined(
          own.map(({ body }) => body),
          '\n',
        ),
      );
    }
  }
}
