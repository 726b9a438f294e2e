// Sync's problems, by subject.
export * from './sync-files.ts';
export * from './sync-folder.ts';
export * from './sync-requests.ts';
