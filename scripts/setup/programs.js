import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { locate, runQuietly, say } from './shell.js';

/** The package that holds a program, library or font, where it has another name; `null` where there is none. */
const PACKAGES = {
  ssh: { 'apt-get': 'openssh-client', dnf: 'openssh-clients', pacman: 'openssh', brew: 'openssh' },
  sshd: { 'apt-get': 'openssh-server', dnf: 'openssh-server', pacman: 'openssh', brew: 'openssh' },
  'redis-server': { dnf: 'redis', pacman: 'redis', brew: 'redis' },
  nutcracker: { dnf: null, pacman: null, brew: null },
  ffmpeg: { dnf: 'ffmpeg-free' },
  shellcheck: { dnf: 'ShellCheck' },
  busybox: { brew: null },
  dropbear: { 'apt-get': 'dropbear-bin' },
  'mkfs.exfat': { 'apt-get': 'exfatprogs', dnf: 'exfatprogs', pacman: 'exfatprogs' },
  'mount.exfat-fuse': { 'apt-get': 'exfat-fuse', dnf: 'fuse-exfat', pacman: 'exfat-utils' },
  mount: { dnf: 'util-linux', pacman: 'util-linux' },
  unshare: { 'apt-get': 'util-linux', dnf: 'util-linux', pacman: 'util-linux' },
  ps: { 'apt-get': 'procps', dnf: 'procps-ng', pacman: 'procps-ng' },
  Xvfb: { 'apt-get': 'xvfb', dnf: 'xorg-x11-server-Xvfb', pacman: 'xorg-server-xvfb' },
  'dbus-daemon': { 'apt-get': 'dbus', pacman: 'dbus' },
  'dbus-send': { 'apt-get': 'dbus', dnf: 'dbus-tools', pacman: 'dbus' },
  '7za': { 'apt-get': 'p7zip-full', dnf: 'p7zip', pacman: '7zip', brew: 'p7zip' },
  import: { 'apt-get': 'imagemagick', dnf: 'ImageMagick', pacman: 'imagemagick' },
  'Noto Sans CJK JP': { 'apt-get': 'fonts-noto-cjk', dnf: 'google-noto-sans-cjk-fonts', pacman: 'noto-fonts-cjk' },
  'libgtk-3.so.0': { 'apt-get': 'libgtk-3-0t64 | libgtk-3-0', dnf: 'gtk3', pacman: 'gtk3' },
  'libnss3.so': { 'apt-get': 'libnss3', dnf: 'nss', pacman: 'nss' },
  'libasound.so.2': { 'apt-get': 'libasound2t64 | libasound2', dnf: 'alsa-lib', pacman: 'alsa-lib' },
  'libgbm.so.1': { 'apt-get': 'libgbm1', dnf: 'mesa-libgbm', pacman: 'mesa' },
  'libnotify.so.4': { 'apt-get': 'libnotify4', dnf: 'libnotify', pacman: 'libnotify' },
};

const INSTALL = {
  'apt-get': ['env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', 'satisfy', '-y', '-qq', '--no-install-recommends'],
  dnf: ['dnf', 'install', '-y'],
  pacman: ['pacman', '-S', '--needed', '--noconfirm'],
  brew: ['brew', 'install'],
};

/** Debian starts a server as soon as it is installed. The tests run their own, and must not leave a port open. */
const SERVICES = {
  sshd: ['ssh.socket', 'ssh.service'],
  'redis-server': ['redis-server.service'],
  nutcracker: ['nutcracker.service'],
};

function isPresent(name) {
  if (name.startsWith('Noto ')) return spawnSync('fc-list', ['--quiet', name]).status === 0;
  if (!name.includes('.so')) return Boolean(locate(name));
  // Without a cache of libraries (NixOS, musl), nothing can be told.
  return spawnSync(locate('ldconfig') ?? 'ldconfig', ['-p'], { encoding: 'utf8' }).stdout?.includes(name) ?? true;
}

function install(manager, names) {
  const packageOf = (name) => ({ [manager]: name, ...PACKAGES[name] })[manager];
  const packages = [...new Set(names.map(packageOf).filter(Boolean))];
  if (packages.length === 0) return;
  const needsSudo = manager !== 'brew' && process.getuid() !== 0;
  if (needsSudo && !locate('sudo')) return say(`As root, install these with ${manager}: ${packages.join(', ')}.`);
  const sudo = needsSudo ? ['sudo', ...(process.stdin.isTTY ? [] : ['-n'])] : [];
  say(`Installing with ${[...sudo, manager].join(' ')}: ${packages.join(', ')}.`);
  if (manager === 'apt-get') runQuietly([...sudo, 'apt-get', 'update', '-qq']);
  runQuietly([...sudo, ...INSTALL[manager], ...packages]);
  if (manager !== 'apt-get' || !existsSync('/run/systemd/system')) return;
  const units = names.filter(isPresent).flatMap((name) => SERVICES[name] ?? []);
  if (units.length > 0) say(`Switching off the services that came with them: ${units.join(', ')}.`);
  for (const unit of units) runQuietly([...sudo, 'systemctl', 'disable', '--now', unit]);
}

/** Installs those of these programs and libraries that are missing, and returns the ones that still are. */
export function ensurePrograms(names) {
  const missing = names.filter((name) => !isPresent(name));
  const manager = Object.keys(INSTALL).find(locate);
  if (manager) install(manager, missing);
  return missing.filter((name) => !isPresent(name));
}
