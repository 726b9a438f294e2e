import type { HarvestRequest } from '../../shared/harvest.ts';
import type { Problem } from '../../shared/problem.ts';
import * as problems from '../../shared/texts/harvest-folder.ts';
import { isSameServer, parseAddress, type RedisAddress } from './address.ts';
import type { Shape } from './formats/index.ts';
import type { JobRecord } from './saved-state.ts';

/** What the request leaves open stays as the folder has it. */
export function shapeOf(request: HarvestRequest, record?: JobRecord): Shape {
  const format = request.format ?? record?.format ?? 'tsv';
  return { format, allTypes: format === 'resp' || (request.allTypes ?? record?.allTypes ?? false) };
}

export const isServerOf = (record: JobRecord, address: RedisAddress): boolean =>
  isSameServer(parseAddress(record.server), address);

/** Why the values in a folder and those that the request asks for must not be mixed, keys and host apart. */
export function clashOf(record: JobRecord, request: HarvestRequest, address: RedisAddress): Problem | undefined {
  const { format, allTypes } = shapeOf(request, record);
  if (record.database !== address.database) return problems.otherDatabase(request.out, record.database);
  if (format !== record.format) return problems.otherFormat(request.out, record.format);
  return allTypes === record.allTypes ? undefined : problems.otherTypes(request.out, record.allTypes);
}
