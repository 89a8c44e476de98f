/** Imports an ES module that is not bundled. A bundle has no `import()`, and gets this from `bin/load.js`. */
export function importModule<Module>(url: string): Promise<Module> {
  return import(url)
}
