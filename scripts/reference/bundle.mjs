import { build } from 'rolldown'

/**
 * Makes one CommonJS file of a TypeScript file and the code that it imports. Node loads the compiler sooner from that than from a module.
 * @param {string} root
 * @param {string} input
 * @param {string} file
 * @param {import('rolldown').Plugin[]} plugins
 */
export async function bundle(root, input, file, plugins = []) {
  await build({
    cwd: root,
    input,
    plugins,
    platform: 'node',
    external: ['better-sqlite3', 'bufferutil', 'utf-8-validate', 'rolldown', 'typescript', /^zod\b/],
    resolve: { mainFields: ['module', 'main'] },
    transform: { target: 'node20', define: { BUILD: JSON.stringify({ version: '', id: '' }) } },
    logLevel: 'silent',
    output: { file, format: 'cjs', codeSplitting: false, sourcemap: true },
  })
}
