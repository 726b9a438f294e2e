declare module 'fs-native-extensions' {
  const extensions: {
    /** Gives each of two files the other's name, in one step. */
    swapSync(one: string, other: string): void;
  };
  export default extensions;
}
