export const CHANNELS = { call: 'call', subscribe: 'subscribe', events: 'events' } as const;
