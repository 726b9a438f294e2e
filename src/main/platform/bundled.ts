import { fileURLToPath } from 'node:url';

/**
 * The built form of the CLI (`cli`) or of a source file `NAME.child.ts` (`NAME.child`).
 * Tests run the source, which lies two folders deeper than the build.
 */
export function bundledFile(name: string): string {
  const folder = import.meta.url.endsWith('.ts') ? '../../../dist/' : './';
  return fileURLToPath(new URL(`${folder}${name}.js`, import.meta.url));
}
