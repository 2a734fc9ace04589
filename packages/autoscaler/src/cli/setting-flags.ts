import {
  CATALOGUE,
  formatSetting,
  type Layer,
  type SettingGroup,
  settingsOf,
} from '@tidegate/shared/settings';
import { type Command, Option } from 'commander';

/** Adds `--NAME` for each setting in `groups`. `shownDefaults` replaces defaults in the help. */
export function addSettingFlags(
  command: Command,
  groups: readonly SettingGroup[],
  shownDefaults: Readonly<Record<string, string>> = {},
): void {
  const defaults = settingsOf();
  for (const entry of CATALOGUE.values()) {
    if (!groups.includes(entry.group)) continue;
    const fallback = shownDefaults[entry.name] ?? formatSetting(entry, defaults);
    const argument = typeof entry.fallback === 'boolean' ? '[true|false]' : '<value>';
    const help = fallback ? `${entry.help.replace(/ Default: .*/, '')} Default: ${fallback}.` : entry.help;
    command.addOption(
      new Option(`--${entry.name} ${argument}`, help).helpGroup(`Settings (${entry.group}):`),
    );
  }
}

/** The setting flags that were given, as a layer for `resolveSettings`. */
export function flagLayer(command: Command): Layer {
  const values: Record<string, string> = {};
  for (const option of command.options) {
    const value: string | true | undefined = command.getOptionValue(option.attributeName());
    if (value !== undefined && CATALOGUE.has(option.name())) values[option.name()] = String(value);
  }
  return { origin: 'flag', values, spell: (name) => `--${name}` };
}
