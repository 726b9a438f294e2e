import { ProblemError } from '../../shared/problem.ts';
import { noMget, notPermitted } from '../../shared/texts/harvest-problems.ts';
import { type Endpoint, nameOf } from './address.ts';
import { asFailure, type Connection, Connections, type Failure } from './connection.ts';
import type { Key } from './key.ts';
import type { Login } from './login.ts';
import { type Answer, isValue, type Reader, type Reading } from './reader.ts';
import { slotOf } from './slot.ts';
import { askedElsewhere, type Layout } from './topology.ts';

const isBarred = (failure: Failure): boolean => /^(NOPERM|ERR unknown command)\b/.test(failure.message);
const needsSingleReads = (failure: Failure): boolean => /^(NOPERM|ASK|TRYAGAIN)\b/.test(failure.message);

/** Reads strings, thousands with one command. */
export class StringReader implements Reader {
  private readonly connections: Connections;
  private failure?: Failure;

  constructor(
    private readonly layout: Layout,
    login: Login,
  ) {
    this.connections = new Connections(login);
  }

  close(): Promise<void> {
    return this.connections.close();
  }

  async read(node: Endpoint, keys: Key[]): Promise<Reading> {
    this.failure = undefined;
    const connection = await this.connections.to(node).catch(this.note);
    if (!connection) return { answers: keys.map(() => undefined), failure: this.failure };
    const runs = this.layout.slots ? runsOfOneSlot(keys) : [keys];
    const replies = await Promise.all(runs.map((run) => this.readMany(node, connection, run)));
    const answers = replies.length === 1 ? replies[0]! : replies.flat();
    if (answers.includes(null)) await this.examineNils(node, connection, keys, answers);
    return { answers, failure: this.failure };
  }

  private readonly note = (error: unknown): undefined => {
    const failure = asFailure(error);
    this.failure ??= failure;
    return undefined;
  };

  private readMany(node: Endpoint, connection: Connection, keys: Key[]): Promise<Answer[]> {
    const unanswered = (failure: Failure): Answer[] => keys.map(() => this.note(failure));
    return connection.send<Answer[]>((['MGET'] as Key[]).concat(keys)).then(
      (values) => {
        if (Array.isArray(values) && values.length === keys.length) return values;
        return unanswered(connection.closeAsOutOfStep());
      },
      (error: unknown) => {
        const failure = asFailure(error);
        if (needsSingleReads(failure)) return Promise.all(keys.map((key) => this.readOne(node, connection, key)));
        if (isBarred(failure)) throw new ProblemError(noMget(nameOf(node)));
        return unanswered(failure);
      },
    );
  }

  /** GET tells a forbidden key from its neighbours, and can follow a key whose slot is on the move. */
  private async readOne(node: Endpoint, connection: Connection, key: Key): Promise<Answer> {
    try {
      return await connection.send<Answer>(['GET', key]).catch(async (error: unknown) => {
        const elsewhere = askedElsewhere(asFailure(error), node, this.layout);
        if (!elsewhere) throw error;
        const target = await this.connections.to(elsewhere);
        return (await Promise.all([target.send(['ASKING']), target.send<Answer>(['GET', key])]))[1];
      });
    } catch (error) {
      const failure = asFailure(error);
      if (failure.message.startsWith('WRONGTYPE')) return 'wrong-type';
      if (/^NOPERM.* to run /.test(failure.message)) throw new ProblemError(notPermitted(failure.message));
      return failure.message.startsWith('NOPERM') ? 'refused' : this.note(failure);
    }
  }

  /** MGET answers nil for a key of another type too, so a nil stands only once the server denies the key outright. */
  private async examineNils(node: Endpoint, connection: Connection, keys: Key[], answers: Answer[]): Promise<void> {
    const places = [...answers.keys()].filter((place) => answers[place] === null);
    if (!this.layout.slots) {
      // One count spares a question for each key. A key known to exist goes along, to expose a false zero.
      const witness = keys[answers.findIndex(isValue)];
      const witnesses = witness === undefined ? [] : [witness];
      const question = (['EXISTS'] as Key[]).concat(
        witnesses,
        places.map((place) => keys[place]!),
      );
      if ((await connection.send(question).catch(asFailure)) === witnesses.length) return;
    }
    const examine = (place: number): Promise<unknown> =>
      connection.send<string>(['TYPE', keys[place]!]).then(
        (type) =>
          (answers[place] =
            !type || String(type) === 'none' ? null : String(type) === 'string' ? 'false-nil' : 'wrong-type'),
        async (error: unknown) => {
          const failure = asFailure(error);
          const byGet = isBarred(failure) || needsSingleReads(failure);
          const answer = byGet ? await this.readOne(node, connection, keys[place]!) : this.note(failure);
          answers[place] = answer;
        },
      );
    await Promise.all(places.map(examine));
  }
}

/** The keys of one MGET must share a slot. */
function runsOfOneSlot(keys: Key[]): Key[][] {
  const runs: Key[][] = [];
  let current = -1;
  for (const key of keys) {
    const slot = slotOf(key);
    if (slot === current) runs.at(-1)!.push(key);
    else runs.push([key]);
    current = slot;
  }
  return runs;
}
