import type { HarvestResult } from '../../shared/harvest.ts';
import type { Problem } from '../../shared/problem.ts';
import * as advice from '../../shared/texts/harvest-advice.ts';
import { isSameServer, parseAddress } from './address.ts';
import type { Failure } from './connection.ts';
import type { Opened } from './open-folder.ts';
import type { JobRecord } from './saved-state.ts';
import type { Topology } from './topology.ts';

export interface Findings {
  ending: HarvestResult['ending'];
  oddAbsentKeys: number;
  /** Of the last round. */
  failure?: Failure;
}

function serversRead({ steps }: JobRecord): string[] {
  const addresses = [...new Set(steps.filter(({ bytes }) => bytes > 0).map(({ server }) => server))].map(parseAddress);
  return addresses
    .filter((one) => addresses.find((other) => isSameServer(one, other)) === one)
    .map(({ shown }) => shown);
}

/** What the user should know beside the counts. */
export function adviceOn({ folder, hasNewKeys }: Opened, topology: Topology, findings: Findings): Problem[] {
  const { counts, ledger, record } = folder;
  const { ending, oddAbsentKeys, failure } = findings;
  const searched = counts.absent > 0 || (counts.total === 0 && record.match);
  const gaveUp = ending === 'gave-up' && ledger.open > 0;
  const servers = serversRead(record);
  const { unreachable } = topology.reach;
  return [
    hasNewKeys && advice.keysChanged(),
    counts.found + counts.wrongType === 0 && searched && advice.nothingFound(record.database),
    servers.length > 1 && advice.severalServers(servers),
    oddAbsentKeys > 0 && !record.match && advice.oddAbsentKeys(oddAbsentKeys),
    ledger.refused > 0 &&
      (topology.abilities.missedStreams ? advice.streamsBehindProxy() : advice.keysRefused(ledger.refused)),
    gaveUp && (failure ? advice.serverTrouble(failure.message) : advice.nilsInDoubt()),
    gaveUp && unreachable.size > 0 && advice.unreachableNodes([...unreachable]),
  ].filter((item): item is Problem => Boolean(item));
}
