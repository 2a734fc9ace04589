import { readdirSync, readFileSync } from 'node:fs';

interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
  session: number;
}

/**
 * The process groups that still have a live member, out of `groups` and those that their members went on to
 * found, as `timeout` and `setsid` do. Only Linux shows the latter.
 */
export function liveGroups(groups: readonly number[]): number[] {
  const existing = groups.filter((group) => signalGroup(group, 0));
  if (process.platform !== 'linux' || existing.length === 0) return existing;

  const table = readProcessTable();
  const family = new Set(
    table.filter(({ group, session }) => groups.includes(group) || groups.includes(session)),
  );
  for (const member of family) {
    for (const entry of table) if (entry.parent === member.pid) family.add(entry);
  }
  return [...new Set([...family].map(({ group }) => group))];
}

/** Returns whether the group exists. */
export function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

/** Zombies are left out: in a container without an init, nothing ever collects them. */
function readProcessTable(): ProcessEntry[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      const [state = 'Z', parent, group, session] = readStatFields(pid);
      if (state === 'Z') return [];
      return { pid: Number(pid), parent: Number(parent), group: Number(group), session: Number(session) };
    });
}

/** The fields after the program's name, which may itself hold spaces and brackets. */
function readStatFields(pid: string): string[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  } catch {
    return []; // It has just exited.
  }
}
