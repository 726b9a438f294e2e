import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { type ConnectionOptions, createSecureContext } from 'node:tls';
import { HARVEST_DEFAULTS, type HarvestRequest } from '../../shared/harvest.ts';
import { messageOf, ProblemError } from '../../shared/problem.ts';
import { badCertificates, certificatesWithoutTls } from '../../shared/texts/harvest-problems.ts';
import type { RedisAddress } from './address.ts';

/** All that a connection needs, apart from where to go. */
export interface Login {
  username?: string;
  password?: string;
  database: number;
  tls?: ConnectionOptions;
  timeoutMs: number;
  signal: AbortSignal;
}

function tlsOptions(request: HarvestRequest, address: RedisAddress): ConnectionOptions | undefined {
  const files = [request.ca, request.cert, request.key];
  if (!address.tls) {
    if (files.some(Boolean)) throw new ProblemError(certificatesWithoutTls());
    return undefined;
  }
  try {
    const [ca, cert, key] = files.map((file) => (file ? readFileSync(file) : undefined));
    const [first] = address.endpoints;
    const servername = first && 'host' in first && !isIP(first.host) ? first.host : undefined;
    return { secureContext: createSecureContext({ ca, cert, key: key ?? cert }), servername };
  } catch (error) {
    throw new ProblemError(badCertificates(messageOf(error)));
  }
}

export function loginFor(request: HarvestRequest, address: RedisAddress, signal: AbortSignal): Login {
  return {
    username: address.username,
    password: address.password ?? (request.password || undefined),
    database: address.database,
    tls: tlsOptions(request, address),
    timeoutMs: (request.timeoutSeconds ?? HARVEST_DEFAULTS.timeoutSeconds) * 1000,
    signal,
  };
}
