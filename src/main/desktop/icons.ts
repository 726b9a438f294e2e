import { fileURLToPath } from 'node:url';

export function iconFile(name: string): string {
  return fileURLToPath(new URL(`icons/${name}.png`, import.meta.url));
}
