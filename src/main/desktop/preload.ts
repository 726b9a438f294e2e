import { contextBridge, ipcRenderer } from 'electron';
import type { Bridge } from '../../shared/desktop.ts';
import { CHANNELS } from './channels.ts';

const bridge: Bridge = {
  call: (name, params) => ipcRenderer.invoke(CHANNELS.call, name, params),
  subscribe: (name) => ipcRenderer.send(CHANNELS.subscribe, name),
  onEvents: (listener) => void ipcRenderer.on(CHANNELS.events, (_event, events) => listener(events)),
};

contextBridge.exposeInMainWorld('syncbox', bridge);
