import { ProblemError } from '../../../shared/problem.ts';
import { noCommand, notPermitted } from '../../../shared/texts/harvest-problems.ts';
import { type Endpoint, nameOf } from '../address.ts';
import { asFailure, Connections, Failure } from '../connection.ts';
import type { Key } from '../key.ts';
import type { Login } from '../login.ts';
import type { Answer, Reader, Reading } from '../reader.ts';
import type { Layout } from '../topology.ts';
import type { Abilities } from './abilities.ts';
import { fieldExpiriesOf, fieldTtlCommand, isFieldTtls } from './field-expiry.ts';
import { FIRST_PAGE_MEMBERS, FIRST_PAGES, membersThatFit, type PagedType } from './first-page.ts';
import { type LongKey, readLongValue } from './long-value.ts';
import { isNumber, NodeLink } from './node-link.ts';
import { Pager } from './pager.ts';
import type { Spool } from './spool.ts';
import { areText, totalBytes, type TypedValue, VALUE_TYPES, type ValueType } from './value.ts';

/** Stands for the value of a control, of which it only matters that it exists. */
const EXISTS = Buffer.alloc(0);

/** One key of a batch, and how far its reading has come. */
interface Wanted {
  key: Key;
  isControl: boolean;
  /** As TYPE gave it, or as guessed. */
  type?: ValueType | 'none';
  answer?: Answer;
  /** Set if the key must be read in pages. */
  sample?: Buffer[];
}

const isValue = (answer: Answer): answer is TypedValue => answer instanceof Object && 'pages' in answer;

/** Nothing if the batch held no collection to judge by. */
function membersFor(batch: Wanted[]): number | undefined {
  let [bytes, count] = [0, 0];
  for (const { answer, sample } of batch) {
    const items = sample ?? (isValue(answer) && answer.type !== 'string' ? [...answer.pages][0]! : []);
    bytes += totalBytes(items);
    count += items.length;
  }
  return count > 0 ? membersThatFit(bytes / count) : undefined;
}

export interface TypedReaderTools {
  layout: Layout;
  login: Login;
  spool: Spool;
  abilities: Abilities;
}

/** Reads keys of every type with their expiry times, one batch at a time, over connections of its own. */
export class TypedReader implements Reader {
  private readonly connections: Connections;
  private failure?: Failure;
  /** The type of every key of the last batch. The next is likely the same, which spares a TYPE for each key. */
  private usualType?: PagedType;
  /** How many to ask of each collection at first, by the size of those in the last batch. */
  private members = FIRST_PAGE_MEMBERS.least;

  constructor(private readonly tools: TypedReaderTools) {
    this.connections = new Connections(tools.login);
  }

  release(): void {
    this.tools.spool.close();
  }

  async close(): Promise<void> {
    await this.connections.close();
  }

  async read(node: Endpoint, keys: Key[], isControl?: (place: number) => boolean): Promise<Reading> {
    this.failure = undefined;
    const link = new NodeLink(node, this.tools.layout, this.connections);
    const guess = isControl ? undefined : this.usualType;
    const all = keys.map((key, place): Wanted => ({ key, isControl: isControl?.(place) ?? false, type: guess }));
    if (guess) await this.readFirstPages(link, all);
    const untyped = guess ? all.filter(({ answer }) => answer === 'false-nil') : all;
    await this.readTypes(link, untyped);
    await this.readFirstPages(link, untyped);
    const type = all[0]!.type;
    this.usualType = type !== 'none' && type !== 'stream' && all.every((one) => one.type === type) ? type : undefined;
    this.members = membersFor(all) ?? this.members;
    const withFieldExpiries = await this.readFieldExpiries(link, all);
    if (link.isOutOfStep) return { answers: keys.map(() => undefined), failure: this.failure };
    await this.readLongValues(link, all, withFieldExpiries);
    return { answers: all.map(({ answer }) => answer), failure: this.failure };
  }

  private async readTypes(link: NodeLink, wanted: Wanted[]): Promise<void> {
    const replies = await link.sendAll(wanted.map(({ key }) => ['TYPE', key]));
    for (const [place, one] of wanted.entries()) {
      const name = replies[place] ?? 'none';
      one.type = name === 'none' ? name : VALUE_TYPES.find((type) => type === name);
      if (one.type) one.answer = undefined;
      // The types of modules have no commands in common.
      else one.answer = typeof name === 'string' ? 'wrong-type' : this.answerTo(name, link);
      if (!one.type || one.type === 'none') continue;
      if (one.isControl) one.answer = EXISTS;
      else if (one.type === 'stream') one.sample = [];
    }
  }

  /** A key that TYPE denies is asked for as a string, so that a nil stands only if both deny it. */
  private async readFirstPages(link: NodeLink, wanted: Wanted[]): Promise<void> {
    const asked = wanted.filter(({ type, answer }) => type && type !== 'stream' && !answer);
    const typeOf = ({ type }: Wanted): PagedType => (type === 'none' ? 'string' : (type as PagedType));
    const commands: Key[][] = [];
    for (const one of asked) commands.push(FIRST_PAGES[typeOf(one)].command(one.key, this.members), ['PTTL', one.key]);
    const readAt = Date.now();
    const replies = await link.sendAll(commands);
    for (const [place, one] of asked.entries()) {
      const [type, reply, ttl] = [typeOf(one), replies[2 * place], replies[2 * place + 1]];
      const page = reply === null ? { items: [], isAll: true } : FIRST_PAGES[type].page(reply, this.members);
      if (!page || !isNumber(ttl)) one.answer = this.answerTo(page ? ttl : reply, link);
      else if (!page.isAll) one.sample = page.items;
      else if (page.items.length === 0 || ttl === -2)
        one.answer = one.type === 'none' && ttl === -2 ? null : 'false-nil';
      else {
        const { items } = page;
        const ttlMs = ttl < 0 ? undefined : ttl;
        one.answer = { type, pages: [items], isText: areText(items), bytes: totalBytes(items), readAt, ttlMs };
      }
    }
  }

  /** Does so for the hashes that came whole. Returns whether the long ones need it. */
  private async readFieldExpiries(link: NodeLink, all: Wanted[]): Promise<boolean> {
    const hashes = all.filter(({ type, answer, sample }) => type === 'hash' && (sample || isValue(answer)));
    if (hashes.length === 0) return false;
    const needed = await this.tools.abilities.expiresFields(link.node, hashes[0]!.key).catch(asFailure);
    if (needed instanceof Failure) {
      for (const one of hashes) Object.assign(one, { answer: this.answerTo(needed, link), sample: undefined });
    }
    if (needed !== true) return false;
    const whole = hashes.flatMap((one) => (isValue(one.answer) ? { one, value: one.answer } : []));
    const items = whole.map(({ value }) => [...value.pages].flat());
    const replies = await link.sendAll(whole.map(({ one }, place) => fieldTtlCommand(one.key, items[place]!)));
    for (const [place, { one, value }] of whole.entries()) {
      const reply = replies[place];
      if (!isFieldTtls(reply)) one.answer = this.answerTo(reply, link);
      else if (reply.some((ttl) => ttl !== -1)) value.fieldExpiries = [fieldExpiriesOf(items[place]!, reply)];
    }
    return true;
  }

  private async readLongValues(link: NodeLink, all: Wanted[], withFieldExpiries: boolean): Promise<void> {
    const { spool, abilities } = this.tools;
    const read = async (one: Wanted): Promise<Answer> => {
      if (one.type === 'stream' && !(await abilities.readsStreams(link.node, one.key))) return 'refused';
      const pager = new Pager(link);
      return (await readLongValue(one as LongKey, { pager, spool, withFieldExpiries })) ?? 'false-nil';
    };
    for (const one of all.filter(({ sample }) => sample)) {
      const outcome = await read(one).catch(asFailure);
      one.answer = outcome instanceof Failure ? this.answerTo(outcome, link) : outcome;
      // The server is away, and each further key would wait through all its tries.
      if (outcome instanceof Failure && outcome.kind !== 'error-reply') return;
    }
  }

  /** What an error, or a reply of the wrong shape, says of its key. */
  private answerTo(reply: unknown, link: NodeLink): Answer {
    const failure = reply instanceof Failure ? reply : link.misfit();
    // The key is of another type than guessed, or changed between two commands.
    if (/^(WRONGTYPE|NOGROUP|ERR no such key)/.test(failure.message)) return 'false-nil';
    if (/^NOPERM.* to run /.test(failure.message)) throw new ProblemError(notPermitted(failure.message));
    if (failure.message.startsWith('ERR unknown command'))
      throw new ProblemError(noCommand(nameOf(link.node), failure.message));
    if (failure.message.startsWith('NOPERM')) return 'refused';
    this.failure ??= failure;
    return undefined;
  }
}
