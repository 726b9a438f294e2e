import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fail, PROJECT, runQuietly, say } from './shell.js';

const readJson = (...path) => JSON.parse(readFileSync(join(PROJECT, ...path), 'utf8'));

function upToDate() {
  return Object.entries(readJson('package-lock.json').packages).every(([folder, { version, optional }]) => {
    if (folder === '' || optional) return true;
    return existsSync(join(PROJECT, folder, 'package.json')) && readJson(folder, 'package.json').version === version;
  });
}

/**
 * To build for `npm install --global GIT_URL`, npm runs a second install in a temporary clone. That one inherits
 * --global and so links the clone into place; the package is then unpacked through the link, and deleted with the clone.
 */
function unlinkTemporaryClone() {
  const { _PACOTE_NO_PREPARE_: inClone, npm_config_global_prefix: prefix } = process.env;
  if (!inClone || !prefix) return;
  const target = join(prefix, 'lib/node_modules/syncbox');
  if (!existsSync(target) || !lstatSync(target).isSymbolicLink() || realpathSync(target) !== realpathSync(PROJECT))
    return;
  rmSync(target);
  mkdirSync(target);
}

export function ensureDependencies() {
  unlinkTemporaryClone();
  if (upToDate()) return;
  say('Installing the npm dependencies. This can take a minute.');
  // These flags outrank what an enclosing `npm install --global` or `npm pack --dry-run` passes down.
  const here = ['--global=false', '--location=project', `--prefix=${PROJECT}`, '--include=dev', '--dry-run=false'];
  if (
    !runQuietly([
      'npm',
      'install',
      '--no-save',
      '--ignore-scripts',
      '--no-audit',
      '--no-fund',
      '--loglevel=error',
      ...here,
    ])
  ) {
    fail('npm could not install the dependencies. Check the network, then try again.');
  }
}

export function build() {
  if (!runQuietly([process.execPath, 'scripts/build.js'])) fail('The build failed.');
}
