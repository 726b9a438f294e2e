import { getCiphers } from 'node:crypto';
import type { Duplex } from 'node:stream';
import ssh2, { type AnyAuthMethod, type CipherAlgorithm, type ServerHostKeyAlgorithm } from 'ssh2';
import { type Problem, ProblemError } from '../../shared/problem.ts';
import { type Text, verbatim } from '../../shared/text.ts';
import * as texts from '../../shared/texts/connection.ts';
import { cancelSignal } from '../platform/cancellable.ts';
import type { SshTarget } from './address.ts';
import { gatherWrites } from './gather-writes.ts';
import * as hostKeys from './host-keys.ts';
import type { Channel, Link } from './link.ts';
import { openChannel } from './ssh-channel.ts';
import { resolveSshConfig, type SshConfig } from './ssh-config.ts';
import { dial } from './ssh-wire.ts';
import { type KeyOffer, keysToOffer } from './user-keys.ts';

const CONNECT_TIMEOUT_MS = 5000;
/** Once the server has answered, an agent may still be asking the user for a touch or a click. */
const LOGIN_TIMEOUT_MS = 60_000;
const KEEPALIVE_MS = 7000;
const SILENT_KEEPALIVES = 3;
const CIPHERS: CipherAlgorithm[] = ['aes128-gcm@openssh.com', 'aes256-gcm@openssh.com', 'aes128-ctr', 'aes256-ctr'];
// Electron's crypto lacks it, and some small servers have nothing else.
if (getCiphers().includes('chacha20')) CIPHERS.push('chacha20-poly1305@openssh.com');

export interface Credentials {
  /** Where host keys accepted in SYNCBOX are kept. */
  knownHostsFile: string;
  identity?: string;
  /** The fingerprint that the user has just accepted. */
  hostKey?: string;
  password?: string;
}

function passwordMethods(username: string, password: string): AnyAuthMethod[] {
  return [
    { type: 'password', username, password },
    {
      type: 'keyboard-interactive',
      username,
      prompt: (_name, _instructions, _language, prompts, answer) => answer(prompts.map(() => password)),
    },
  ];
}

/** Any byte counts as a sign of life: on a full, slow link the answer to a keepalive queues behind the data. */
function watchForSilence(stream: Duplex, onSilence: () => void): void {
  let silentFor = 0;
  stream.on('data', () => (silentFor = 0));
  const timer = setInterval(() => ++silentFor > SILENT_KEEPALIVES && onSilence(), KEEPALIVE_MS);
  stream.once('close', () => clearInterval(timer));
}

function logIn(
  config: SshConfig,
  credentials: Credentials,
  serverHostKey: ServerHostKeyAlgorithm[],
  judge: (key: Buffer) => Problem | undefined,
): Promise<Link> {
  const cancel = cancelSignal();
  cancel?.throwIfAborted();
  const { host, user } = config;
  const { password, identity } = credentials;
  const offer: KeyOffer =
    password === undefined ? keysToOffer(config, identity) : { methods: passwordMethods(user, password), locked: [] };
  const refusal = (): Problem => {
    if (password !== undefined) return texts.passwordRefused(user, host);
    return offer.locked[0] ? texts.keyLocked(offer.locked[0]) : texts.loginRefused(user, host, offer.publicKey);
  };
  const client = new ssh2.Client();
  const life = new AbortController();
  let cipher = '';
  client.on('handshake', ({ sc }) => (cipher = sc.cipher));
  // Only with these ciphers does ssh2 keep no part of what it is given.
  const wire = dial(config, () => cipher.includes('-gcm@'));
  let connected = false;
  const close = (reason: Problem = texts.connectionLost('')): void => {
    clearTimeout(timer);
    life.abort(new ProblemError(reason));
    wire.stream.destroy();
  };
  const fail = (cause: Text, code?: string): void => {
    if (connected) close(texts.connectionLost(cause));
    else if (code === 'ENOTFOUND' || code === 'EAI_AGAIN') close(texts.hostNotFound(host));
    else close(texts.hostUnreachable(host, config.port, wire.complaint() ? verbatim(wire.complaint()) : cause));
  };
  let timer = setTimeout(() => fail(texts.CAUSES.noAnswer), CONNECT_TIMEOUT_MS);
  cancel?.addEventListener('abort', () => close(), { signal: life.signal });

  return new Promise((resolve, reject) => {
    life.signal.addEventListener('abort', () => reject(life.signal.reason));
    client.on('error', (error: Error & { level?: string; code?: string }) => {
      if (error.level === 'agent') return;
      if (error.level === 'client-authentication' || /authentication failures/i.test(error.message)) close(refusal());
      else fail(texts.socketFailure(error), error.code);
    });
    client.on('close', () => fail(texts.CAUSES.closed));
    client.once('handshake', () => {
      clearTimeout(timer);
      timer = setTimeout(() => fail(texts.CAUSES.slowLogin), LOGIN_TIMEOUT_MS);
    });
    client.once('ready', () => {
      connected = true;
      clearTimeout(timer);
      watchForSilence(wire.stream, () => fail(texts.CAUSES.silent));
      const open = async (): Promise<Channel> => {
        life.signal.throwIfAborted();
        return openChannel(client, host);
      };
      resolve({ signal: life.signal, close, open });
    });
    client.connect({
      sock: gatherWrites(wire.stream),
      username: user,
      authHandler: [{ type: 'none', username: user }, ...offer.methods],
      algorithms: { cipher: CIPHERS, serverHostKey },
      readyTimeout: 0,
      keepaliveInterval: KEEPALIVE_MS,
      keepaliveCountMax: Number.MAX_SAFE_INTEGER,
      hostVerifier: (key: Buffer) => {
        const objection = judge(key);
        if (objection) close(objection);
        return !objection;
      },
    });
  });
}

/** Opens the one connection that carries every shell and every rsync. */
export async function connectSsh(target: SshTarget, credentials: Credentials): Promise<Link> {
  const config = await resolveSshConfig(target);
  const known = await hostKeys.findKnownKeys(config, credentials.knownHostsFile);
  const accepted = credentials.hostKey ? hostKeys.parseFingerprint(credentials.hostKey) : undefined;
  let algorithms = hostKeys.preferredAlgorithms(known);
  let mismatch: ProblemError | undefined;
  for (;;) {
    let shown: Buffer | undefined;
    try {
      return await logIn(config, credentials, algorithms, (key) => {
        shown = key;
        const objection = hostKeys.objectionTo(key, config.knownAs, known, accepted);
        if (accepted && !objection) hostKeys.rememberHostKey(credentials.knownHostsFile, config.knownAs, key);
        return objection;
      });
    } catch (error) {
      if (!shown) throw mismatch ?? error;
      if (!(error instanceof ProblemError) || error.problem.code !== 'other-host-key') throw error;
      // The accepted fingerprint may be that of another of the server's keys.
      mismatch ??= error;
      algorithms = algorithms.filter((algorithm) => shown && !hostKeys.isOfType(algorithm, shown));
      if (algorithms.length === 0) throw mismatch;
    }
  }
}
