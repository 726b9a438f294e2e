import { ErrorReply, RedisClient, RESP_TYPES } from '@redis/client';
import { isIP } from 'node:net';
import { messageOf, ProblemError } from '../../shared/problem.ts';
import * as problems from '../../shared/texts/harvest-problems.ts';
import { type Endpoint, nameOf } from './address.ts';
import type { Key } from './key.ts';
import type { Login } from './login.ts';

const AS_BYTES = { typeMapping: { [RESP_TYPES.BLOB_STRING]: Buffer } };
const NOT_NOW = /^(LOADING|BUSY|TRYAGAIN|CLUSTERDOWN|MASTERDOWN|MOVED|ASK|CROSSSLOT|ERR max number of clients)\b/;
const BAD_LOGIN = /^(NOAUTH|WRONGPASS|DENIED)\b|^ERR Protocol error: unauthenticated/;
const BAD_TLS = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|^ERR_SSL_(WRONG_VERSION|.*ALERT_(UNKNOWN_CA|HANDSHAKE|PROTOCOL))/;

/** A failure that another try may not meet. What no try can mend is a `ProblemError`. */
export class Failure extends Error {
  constructor(
    message: string,
    /** `unavailable`: the server takes no reads now, whatever the keys. With the others, a key may be the cause. */
    readonly kind: 'unavailable' | 'timeout' | 'broken' | 'error-reply',
    /** The server itself said so. */
    readonly isReply = false,
  ) {
    super(message);
  }
}

/** For `catch`: turns a failure into a value, and lets everything else through. */
export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  throw error;
}

function socketOptions(endpoint: Endpoint, { tls }: Login): object {
  if (!tls || 'path' in endpoint) return endpoint;
  // Clusters and Sentinels announce bare IP addresses, while the certificate names the host that the user gave.
  return { ...endpoint, ...tls, tls: true, servername: isIP(endpoint.host) ? tls.servername : endpoint.host };
}

/** One connection, never reopened. It is destroyed when an answer is overdue, as it may be half open. */
export class Connection {
  private readonly client;
  private readonly lifetime = new AbortController();
  private cause?: Error;
  private waiting = 0;
  private deadline?: NodeJS.Timeout;
  private readonly onStop = (): void => this.close();

  private constructor(
    private readonly endpoint: Endpoint,
    private readonly login: Login,
  ) {
    // `createClient` would first spend 40 ms on a method for every command, of which `sendCommand` needs none.
    this.client = new RedisClient({
      RESP: 2,
      disableClientInfo: true,
      disableOfflineQueue: true,
      maintNotifications: 'disabled',
      // The client's own timeout covers only the wait to be sent.
      commandOptions: { timeout: undefined },
      socket: {
        ...socketOptions(endpoint, login),
        reconnectStrategy: false,
        connectTimeout: login.timeoutMs,
        signal: this.lifetime.signal,
      },
    });
    this.client.on('error', (error: Error) => this.close(error));
    login.signal.addEventListener('abort', this.onStop);
  }

  static async open(endpoint: Endpoint, login: Login): Promise<Connection> {
    if (login.signal.aborted) throw new Failure('Stopped', 'unavailable');
    const connection = new Connection(endpoint, login);
    try {
      await connection.guarded(connection.client.connect());
      await connection.logIn();
      return connection;
    } catch (error) {
      connection.close();
      const { message, isReply } = asFailure(error);
      throw new Failure(message, 'unavailable', isReply);
    }
  }

  get isOpen(): boolean {
    return !this.cause;
  }

  /** Commands sent together share one deadline. */
  send<Reply>(command: Key[]): Promise<Reply> {
    return this.guarded(this.client.sendCommand<Reply>(command, AS_BYTES));
  }

  /**
   * For each command, its reply or its `Failure`. If the connection fails, none counts: a reply that was swallowed
   * would have passed each later one to the wrong command.
   */
  async sendAll(commands: Key[][]): Promise<unknown[]> {
    const keepRefusal = (error: unknown): Failure => {
      const failure = error instanceof ErrorReply ? this.explain(error) : undefined;
      if (failure instanceof Failure) return failure;
      throw error;
    };
    const replies = commands.map((command) => this.client.sendCommand(command, AS_BYTES).catch(keepRefusal));
    const outcome = await this.guarded(Promise.all(replies)).catch(asFailure);
    return outcome instanceof Failure ? commands.map(() => outcome) : outcome;
  }

  /** A reply of another shape would pair keys with the wrong values, and so might all that follows it. */
  closeAsOutOfStep(): Failure {
    const failure = new Failure(`${nameOf(this.endpoint)} sent a reply that does not fit the question`, 'broken');
    this.close(failure);
    return failure;
  }

  close(cause: Error = new Failure('Stopped', 'unavailable')): void {
    if (this.cause) return;
    this.cause = cause;
    this.login.signal.removeEventListener('abort', this.onStop);
    const connecting = !this.client.isReady;
    this.client.destroy();
    // The client cannot reach a socket that is still connecting.
    if (connecting) this.lifetime.abort();
  }

  private async logIn(): Promise<void> {
    const { username, password, database } = this.login;
    const refusal = async (command: string[]): Promise<string | undefined> => {
      const failure = await this.send(command).then(() => undefined, asFailure);
      if (failure && failure.kind !== 'error-reply') throw failure;
      return failure?.message;
    };
    const denied = (username || password) && (await refusal(['AUTH', ...(username ? [username] : []), password ?? '']));
    if (denied) throw new ProblemError(problems.loginRefused(nameOf(this.endpoint), denied));
    const missing = database !== 0 && (await refusal(['SELECT', String(database)]));
    if (!missing) return;
    throw new ProblemError(
      missing.startsWith('NOPERM') ? problems.notPermitted(missing) : problems.badDatabase(database, missing),
    );
  }

  private guarded<T>(answer: Promise<T>): Promise<T> {
    if (this.waiting++ === 0) {
      const { timeoutMs } = this.login;
      const giveUp = (): void =>
        this.close(new Failure(`No answer from ${nameOf(this.endpoint)} within ${timeoutMs / 1000} s`, 'timeout'));
      this.deadline = setTimeout(giveUp, timeoutMs);
    }
    return answer.then(this.onAnswer, this.onError);
  }

  private readonly onAnswer = <T>(answer: T): T => {
    if (--this.waiting === 0) clearTimeout(this.deadline);
    return answer;
  };

  private readonly onError = (error: unknown): never => {
    this.onAnswer(undefined);
    throw this.explain(error instanceof ErrorReply ? error : (this.cause ?? error));
  };

  private explain(error: unknown): Failure | ProblemError {
    if (error instanceof Failure) return error;
    const server = nameOf(this.endpoint);
    const { code = '', reason } = error as { code?: string; reason?: string };
    // A server that does not know a command quotes its arguments, and those of AUTH are secret.
    const message = (reason ?? (messageOf(error) || code)).replace(/,? with args beginning with.*/s, '');
    if (BAD_TLS.test(code)) return new ProblemError(problems.tlsRefused(server, message));
    if (!(error instanceof ErrorReply)) return new Failure(message, 'broken');
    if (BAD_LOGIN.test(message)) return new ProblemError(problems.loginRefused(server, message));
    return new Failure(message, NOT_NOW.test(message) ? 'unavailable' : 'error-reply', true);
  }
}

/** At most one connection to each node, opened on demand and replaced once broken. */
export class Connections {
  private readonly open = new Map<string, Promise<Connection>>();
  private isClosed = false;

  constructor(private readonly login: Login) {}

  async to(endpoint: Endpoint): Promise<Connection> {
    const name = nameOf(endpoint);
    const known = this.open.get(name);
    const connection = await known;
    if (this.isClosed) throw new Failure('Stopped', 'unavailable');
    if (connection?.isOpen) return connection;
    if (this.open.get(name) === known) {
      const opening = Connection.open(endpoint, this.login);
      this.open.set(name, opening);
      opening.catch(() => this.open.delete(name));
    }
    return this.open.get(name)!;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.allSettled([...this.open.values()].map(async (connection) => (await connection).close()));
  }
}

export async function askOnce<Reply>(endpoint: Endpoint, login: Login, command: Key[]): Promise<Reply> {
  const connection = await Connection.open(endpoint, login);
  try {
    return await connection.send<Reply>(command);
  } finally {
    connection.close();
  }
}
