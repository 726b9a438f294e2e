import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { promisify } from 'node:util';
import type { Sandbox } from '../../support/sandbox.ts';

const run = promisify(execFile);
const BYTES_A_SECOND = 50_000;
let clip: Promise<Buffer> | undefined;

/** Forty seconds of MPEG-TS at a constant rate, with a picture and two sound tracks. */
export function testClip() {
  const sources = '-f lavfi -i testsrc=size=64x48:rate=25 -f lavfi -i sine=r=16000';
  const output = `-map 0 -map 1 -map 1 -t 40 -g 5 -b:v 60k -b:a 32k -muxrate ${BYTES_A_SECOND * 8} -f mpegts -`;
  const args = `-v error ${sources} ${output}`.split(' ');
  return (clip ??= run('ffmpeg', args, { encoding: 'buffer', maxBuffer: 1e8 }).then(({ stdout }) => stdout));
}

/** Sends the clip at the pace of a live broadcast, for so many seconds or until the listener leaves. */
export async function broadcast(response: ServerResponse, seconds = Infinity) {
  const bytes = await testClip();
  const began = Date.now();
  let sent = 0;
  response.writeHead(200, { 'Content-Type': 'video/mp2t' });
  const timer = setInterval(() => {
    const elapsed = Math.min(seconds, (Date.now() - began) / 1000);
    const due = Math.floor((elapsed * BYTES_A_SECOND) / 188) * 188;
    response.write(bytes.subarray(sent, (sent = due)));
    if (elapsed < seconds && !response.destroyed) return;
    clearInterval(timer);
    response.end();
  }, 100);
}

/** An HTTP server on loopback that ends with the sandbox. Returns its address. */
export async function serve(
  sandbox: Sandbox,
  handler: (request: IncomingMessage, response: ServerResponse) => unknown,
) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  sandbox.defer(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as { port: number }).port}`;
}

export async function probe(file: string) {
  const args = ['-v', 'error', '-show_entries', 'format=duration:stream=codec_type', '-of', 'json', file];
  const { format, streams } = JSON.parse((await run('ffprobe', args)).stdout);
  return { seconds: Number(format.duration), tracks: streams.map((stream: any) => stream.codec_type) as string[] };
}
