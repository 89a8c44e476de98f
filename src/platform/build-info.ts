import { fileURLToPath } from 'node:url'

/** Set by the bundler. */
declare const BUILD: { version: string; id: string }

export const VERSION = BUILD.version
export const BUILD_ID = BUILD.id

/** A path in the installed package. Every bundle lies directly in its `dist/`. */
export function packagePath(relativePath: string): string {
  return fileURLToPath(new URL(`../${relativePath}`, import.meta.url))
}
