import type { Key } from './key.ts';

export const SLOTS = 16_384;

const CRC16_XMODEM = Uint16Array.from({ length: 256 }, (_, byte) => {
  let crc = byte << 8;
  for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc & 0x8000 ? 0x1021 : 0);
  return crc;
});

/** A key's slot in a cluster. The client keeps its own function private, and the package it came from is archived. */
export function slotOf(key: Key): number {
  const bytes = typeof key === 'string' && !/[\x80-\uffff]/.test(key) ? key : Buffer.from(key).toString('latin1');
  const open = bytes.indexOf('{');
  const close = open < 0 ? -1 : bytes.indexOf('}', open);
  const [start, end] = close > open + 1 ? [open + 1, close] : [0, bytes.length];
  let crc = 0;
  for (let at = start; at < end; at++) crc = ((crc << 8) & 0xffff) ^ CRC16_XMODEM[(crc >> 8) ^ bytes.charCodeAt(at)]!;
  return crc % SLOTS;
}
