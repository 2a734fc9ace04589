import { useEffect, useState } from 'preact/hooks';

export const LIST_LINK = '#/';

export function serviceLink({ namespace, name }: { namespace: string; name: string }): string {
  return `#/${encodeURIComponent(namespace)}/${encodeURIComponent(name)}`;
}

/** The Service that the address names, as `namespace/name` and still URL-encoded, or null for the list. */
export function useRoute(): string | null {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  return /^#\/([^/.?#\\][^/?#\\]*\/[^/.?#\\][^/?#\\]*)$/.exec(hash)?.[1] ?? null;
}
