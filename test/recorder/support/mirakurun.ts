import type { IncomingMessage } from 'node:http';
import type { Sandbox } from '../../support/sandbox.ts';
import { broadcast, serve } from './broadcast.ts';

export function service(serviceId: number, type = 'GR', channel = String(serviceId)) {
  return {
    id: 1e5 + serviceId,
    serviceId,
    networkId: 1,
    name: `${type} ${serviceId}`,
    type: 1,
    channel: { type, channel },
  };
}

export function event(serviceId: number, eventId: number, fields: Record<string, unknown>) {
  return {
    id: (1e5 + serviceId) * 1e5 + eventId,
    eventId,
    serviceId,
    networkId: 1,
    duration: 1_800_000,
    isFree: true,
    ...fields,
  };
}

/** A tuner server after Mirakurun's API definition. It refuses a stream when all its tuners are busy. */
export async function mockMirakurun(
  sandbox: Sandbox,
  data: { services: unknown[]; programs: any[]; tuners?: unknown[] },
) {
  const streams: { request: IncomingMessage; at: number }[] = [];
  let busy = 0;
  const url = await serve(sandbox, (request, response) => {
    const [, list, id, stream] = /^\/api\/(\w+)(?:\/(\d+))?(\/stream)?$/.exec(request.url!) ?? [];
    if (stream) {
      if (busy >= (data.tuners?.length ?? Infinity)) return response.writeHead(503).end();
      busy++;
      streams.push({ request, at: Date.now() });
      return broadcast(response.on('close', () => busy--));
    }
    const found = id ? data.programs.find((one) => one.id === Number(id)) : data[list as keyof typeof data];
    response.writeHead(found ? 200 : 404).end(JSON.stringify(found));
  });
  return { url, streams };
}
