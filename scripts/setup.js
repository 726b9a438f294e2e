// `node scripts/setup.js [NEED…]` installs the npm dependencies and what each NEED asks for, and builds.
import { build, ensureDependencies } from './setup/dependencies.js';
import { ensureElectron } from './setup/electron.js';
import { ensurePrograms } from './setup/programs.js';
import { fail, say } from './setup/shell.js';

const onLinux = process.platform === 'linux';

const PROGRAMS = {
  servers: ['rsync', 'ssh', 'sshd', 'ps', 'redis-server', 'ffmpeg', 'openssl', 'git', 'perl'],
  shells: ['shellcheck', 'dash', 'dropbear', 'fish', 'tcsh', ...(onLinux ? ['busybox'] : [])],
  // The tests that mount disks, or an account for sshd, need root.
  disks: onLinux && process.getuid() === 0 ? ['mkfs.exfat', 'mount.exfat-fuse', 'mount', 'unshare'] : [],
  desktop: onLinux ? ['Xvfb', 'dbus-daemon', 'dbus-send', 'dunst', 'xdotool'] : [],
  screenshots: ['trayer', 'import', 'Noto Sans CJK JP'],
  installs: ['git', '7za'],
};

/** Not every system packages these, and their tests skip without them. */
const OPTIONAL = { shells: ['nutcracker'] };

const needs = process.argv.slice(2);
const unknown = needs.find((need) => !PROGRAMS[need]);
if (unknown) fail(`There is no set-up for "${unknown}". Choose from: ${Object.keys(PROGRAMS).join(', ')}.`);

ensureDependencies();
const missing = ensurePrograms(needs.flatMap((need) => PROGRAMS[need]));
// What needs the virtual desktop notices by itself when that is missing.
const essential = missing.filter((name) => !PROGRAMS.desktop.includes(name));
if (essential.length > 0) fail(`Install these programs, then try again: ${essential.join(', ')}.`);
ensurePrograms(needs.flatMap((need) => OPTIONAL[need] ?? []));
if (missing.length > 0) say(`There is no virtual desktop without ${missing.join(', ')}.`);
else if (needs.includes('desktop') && onLinux) ensureElectron();
build();
