export const recorderSettings = {};
