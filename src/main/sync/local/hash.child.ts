import { parentPort, workerData } from 'node:worker_threads';
import { hashInPieces } from './hashing.ts';

// Electron's Node would treat a user's .asar file as a folder.
Object.assign(process, { noAsar: true });
parentPort?.postMessage(await hashInPieces(workerData as string));
