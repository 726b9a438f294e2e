import { type BrowserWindow, dialog, shell } from 'electron';
import { existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { expandTilde } from '../platform/home.ts';

export function reveal(path: string): void {
  if (existsSync(path)) shell.showItemInFolder(path);
  else openFolder(dirname(path));
}

export function openFolder(path: string): void {
  // To open a file, or a macOS bundle, could be to run it.
  const plainFolder = existsSync(path) && statSync(path).isDirectory() && !existsSync(`${path}/Contents/Info.plist`);
  if (plainFolder) void shell.openPath(path);
  else reveal(path);
}

export async function pick(parent: BrowserWindow, kind: 'file' | 'folder', near?: string): Promise<string | undefined> {
  const { filePaths } = await dialog.showOpenDialog(parent, {
    defaultPath: near ? expandTilde(near) : undefined,
    properties: kind === 'file' ? ['openFile', 'showHiddenFiles'] : ['openDirectory', 'createDirectory'],
  });
  return filePaths[0];
}
