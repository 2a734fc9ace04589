import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ROOT } from './root.js';

const PACKAGE_FOLDER = /^(?:.*\/)?node_modules\/(?:@[^/]+\/)?[^/]+/;
const LEGAL_FILE = /^(licen[cs]e|copying|notice)/i;

/** The licence and notices of each library that has a file among a bundle's `inputs`. */
export async function collectLicenses(inputs) {
  const folders = new Set(inputs.flatMap((input) => PACKAGE_FOLDER.exec(input) ?? []));
  const sections = await Promise.all([...folders].map((folder) => describeLibrary(join(ROOT, folder))));
  const preface = "Tidegate's bundles contain the following libraries.\n";
  return [preface, ...new Set(sections.sort((a, b) => a.localeCompare(b, 'en')))].join(
    `\n${'='.repeat(78)}\n`,
  );
}

async function describeLibrary(folder) {
  const read = (name) => readFile(join(folder, name), 'utf8');
  const { name, version, license, author } = JSON.parse(await read('package.json'));
  const entries = await readdir(folder, { withFileTypes: true });
  const texts = await Promise.all(
    entries.filter((entry) => entry.isFile() && LEGAL_FILE.test(entry.name)).map((entry) => read(entry.name)),
  );
  if (texts.length === 0) {
    if (!license) throw new Error(`${name} ${version} states no licence, so it cannot be bundled`);
    const credit = author ? ` and its author as ${author.name ?? author}` : '';
    texts.push(`The package has no licence file. Its manifest gives the licence as ${license}${credit}.`);
  }
  return `${name} ${version}\n\n${texts.map((text) => text.trim()).join('\n\n')}\n`;
}
