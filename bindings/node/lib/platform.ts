// Finds the native files. A released package has them in a dependency, of which npm installs the one for this machine.

import { existsSync } from "node:fs";
import { join } from "node:path";

/** The path of the addon or the command. */
export function nativeFile(name: string): string {
  const builtHere = join(__dirname, name);
  if (existsSync(builtHere)) return builtHere;
  const dependency = `@tenterhook/${process.platform}-${process.arch}${libcEnding()}`;
  try {
    return require.resolve(`${dependency}/${name}`);
  } catch (cause) {
    const why = "optional dependencies were left out, or there is no package for this platform";
    throw new Error(`tenterhook needs ${dependency}, which is not installed: ${why}`, { cause });
  }
}

function libcEnding(): string {
  if (process.platform !== "linux") return "";
  // Otherwise the report looks up the name of every open socket.
  const report = process.report as typeof process.report & { excludeNetwork: boolean };
  const { excludeNetwork } = report;
  report.excludeNetwork = true;
  const { header } = report.getReport() as { header: { glibcVersionRuntime?: string } };
  report.excludeNetwork = excludeNetwork;
  return header.glibcVersionRuntime ? "-gnu" : "-musl";
}
