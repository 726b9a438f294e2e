import { build } from 'esbuild';
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { globSync } from 'tinyglobby';
import { licenceNotices } from './build/licences.js';
import { confWithoutSchemas, findTabs, sqliteBesideBundle, swapBesideBundle } from './build/plugins.js';

process.chdir(`${import.meta.dirname}/..`);
rmSync('dist', { recursive: true, force: true });

// A `NAME.child.ts` runs as a process or thread of its own; see platform/bundled.ts.
const children = globSync('src/main/**/*.child.ts').map((file) => [basename(file, '.ts'), file]);

// Every library is bundled: commands start in half the time, and an install fetches and compiles nothing.
const common = { bundle: true, metafile: true, absWorkingDir: process.cwd(), legalComments: 'none' };
const forNode = {
  ...common,
  outdir: 'dist',
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // The last two are ssh2's optional native parts.
  external: ['electron', 'cpu-features', '*/sshcrypto.node'],
  // Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 500,
  loader: { '.sh': 'text' },
  plugins: [confWithoutSchemas, sqliteBesideBundle, swapBesideBundle],
  // Bundled CommonJS libraries still require Node's own modules.
  banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
};

const results = await Promise.all([
  // Built apart: sharing code with the children would cut a command's own into more files, each slow to open.
  build({ ...forNode, entryPoints: { cli: 'src/main/cli/main.ts' }, splitting: true }),
  build({ ...forNode, entryPoints: Object.fromEntries(children), splitting: true }),
  build({ ...forNode, entryPoints: { desktop: 'src/main/desktop/main.ts' } }),
  // A sandboxed preload script must be one CommonJS file.
  build({
    ...forNode,
    entryPoints: ['src/main/desktop/preload.ts'],
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    banner: {},
  }),
  build({
    ...common,
    entryPoints: ['src/renderer/index.tsx'],
    outdir: 'dist/renderer',
    minify: true,
    target: 'chrome140',
    loader: { '.svg': 'dataurl' },
    plugins: [findTabs],
  }),
]);

cpSync('src/renderer/index.html', 'dist/renderer/index.html');
cpSync('assets/icons', 'dist/icons', { recursive: true });
cpSync('node_modules/@photostructure/sqlite/prebuilds', 'dist/prebuilds', {
  recursive: true,
  filter: (path) => !path.includes('win32'),
});
for (const system of ['linux-x64', 'linux-arm64', 'darwin-x64', 'darwin-arm64']) {
  const binary = `node_modules/fs-native-extensions/prebuilds/${system}/fs-native-extensions.node`;
  cpSync(binary, `dist/prebuilds/swap/${system}.node`);
}
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licenceNotices(results));
// In the packaged app, dist/ is unpacked without the package.json that says this.
writeFileSync('dist/package.json', '{ "type": "module" }\n');
