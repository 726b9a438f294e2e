const SCHEMES = ['http', 'https', 'rtsp', 'rtsps', 'rtmp', 'rtmps', 'rtp', 'udp', 'srt', 'mmsh', 'mmst'];

/** All that ffmpeg may open for a stream, also by way of a redirect or a nested playlist. `file` is not among them. */
export const ALLOWED_PROTOCOLS = [...SCHEMES, 'tcp', 'tls', 'crypto', 'httpproxy'];

export function isStreamAddress(address: string): boolean {
  const scheme = /^(\w+):\/\/[^\p{Cc}]+$/u.exec(address)?.[1];
  return SCHEMES.includes(scheme?.toLowerCase() ?? '') && URL.canParse(address);
}
