import { spawn } from 'node:child_process';
import { writeSync } from 'node:fs';

// rsync's "remote shell" where rsync hands over a non-blocking socket, on which `cat` fails. sh cannot change that,
// but Node makes a child's standard streams blocking. The descriptors are those of the relay in rsync.ts.
writeSync(3, `${process.argv.slice(3).join(' ')}\n`);
const toServer = spawn('cat', [], { stdio: [0, 4, 2] });
spawn('cat', [], { stdio: [5, 1, 2] }).once('exit', () => toServer.kill());
