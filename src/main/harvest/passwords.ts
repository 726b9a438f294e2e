import type { HarvestJob, HarvestRequest, HarvestSecrets, SecretName } from '../../shared/harvest.ts';
import { parseAddress } from './address.ts';

/** The passwords of the unfinished jobs, by folder. They are only ever in memory. */
export class Passwords {
  private readonly kept = new Map<string, { redis: string; secrets: HarvestSecrets }>();

  keep({ out, redis }: HarvestRequest, secrets: HarvestSecrets): void {
    this.kept.set(out, { redis, secrets });
  }

  forget(out: string): void {
    this.kept.delete(out);
  }

  /** Fills in what is not given. A password never goes to another address than it was given for. */
  complete({ out, redis }: HarvestRequest, given: HarvestSecrets): HarvestSecrets {
    const known = this.kept.get(out);
    const { password, sentinelPassword } = known?.redis === redis ? known.secrets : ({} as HarvestSecrets);
    return { password: given.password || password, sentinelPassword: given.sentinelPassword || sentinelPassword };
  }

  missingFor({ request, logsInWith, problem }: HarvestJob): SecretName[] {
    const { username, sentinelMaster } = parseAddress(request.redis);
    // The server does not say which of the two it refused.
    if (problem?.code === 'redis-login') return sentinelMaster ? ['password', 'sentinelPassword'] : ['password'];
    const known = this.complete(request, {});
    // A list of version 1 does not say, but a user has a password.
    return (logsInWith ?? (username ? ['password' as const] : [])).filter((name) => !known[name]);
  }
}
