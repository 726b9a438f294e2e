import { onTestFinished } from 'vitest';
import { Sandbox } from './sandbox.ts';

/** A sandbox that ends with the current test. */
export function testSandbox() {
  const sandbox = new Sandbox();
  onTestFinished(() => sandbox.dispose());
  return sandbox;
}
