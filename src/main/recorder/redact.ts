/** Cuts every address down to its host: providers put passwords in the path and the query as well as before the @. */
export function redact(words: string): string {
  return words.replace(
    /\b([a-z][a-z\d+]{1,9}:\/\/)(?:[^\s/]*@)?([^\s/?#'"]+)([^\s'"]*)/gi,
    (_all, scheme: string, host: string, rest: string) => `${scheme}${host}${rest.length > 1 ? '/…' : ''}`,
  );
}
