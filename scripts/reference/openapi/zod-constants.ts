import { writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import type ts from 'typescript'
import type * as z from 'zod'
import { bundle } from '../bundle.mjs'

export type ZodConstants = Map<ts.VariableDeclaration, z.ZodType>

/** Loads the values of schemas, since their types hold no bounds or defaults. They need not be exported. */
export async function loadZodConstants(
  declarations: ts.VariableDeclaration[],
  scratch: string,
): Promise<ZodConstants> {
  const constants = [...new Set(declarations)].map((declaration, index) => ({
    declaration,
    file: declaration.getSourceFile().fileName,
    alias: `schema${index}`,
  }))
  const exportThem = (code: string, id: string): string =>
    constants
      .filter(({ file }) => file === id)
      .reduce(
        (text, { declaration, alias }) => `${text}\nexport { ${declaration.name.getText()} as ${alias} }`,
        code,
      )

  const entry = join(scratch, 'schemas.ts')
  const output = join(scratch, 'schemas.cjs')
  writeFileSync(
    entry,
    constants.map(({ file, alias }) => `export { ${alias} } from ${JSON.stringify(file)}`).join('\n'),
  )
  await bundle(process.cwd(), entry, output, [{ name: 'export-schemas', transform: exportThem }])
  const values = createRequire(entry)(output)
  return new Map(constants.map(({ declaration, alias }) => [declaration, values[alias]]))
}
