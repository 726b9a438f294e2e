declare module '*.css';

/** Made by the build: the default export of every `src/renderer/NAME/tab.tsx`, in no set order. */
declare module 'virtual:tabs' {
  const tabs: import('./kit/tab.ts').Tab[];
  export default tabs;
}

declare module '*.svg' {
  const dataUrl: string;
  export default dataUrl;
}
