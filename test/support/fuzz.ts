import fc from 'fast-check'

/** The settings of a parser's property: few cases and one seed, unless HELM_FUZZ_RUNS or HELM_FUZZ_SEED says otherwise. */
export function seeded(numRuns) {
  return { numRuns: wholeNumber('HELM_FUZZ_RUNS') ?? numRuns, seed: wholeNumber('HELM_FUZZ_SEED') ?? 1 }
}

function wholeNumber(name) {
  const written = process.env[name]
  if (written && !/^\d+$/.test(written)) throw new Error(`${name} must be a whole number, not "${written}".`)
  return written ? Number(written) : undefined
}

/** Text made of a grammar's pieces, in any order. */
export function textOf(pieces, maxLength = 20) {
  return fc.string({ unit: fc.constantFrom(...pieces), maxLength, size: 'max' })
}

export const chunkSizes = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 })

/** Cuts text or bytes into chunks of these sizes, in turn. */
export function cut(whole, sizes) {
  const chunks = []
  for (let at = 0; at < whole.length; at += chunks.at(-1).length) {
    chunks.push(whole.slice(at, at + sizes[chunks.length % sizes.length]))
  }
  return chunks
}

/** A line of JSON in which one value, at any depth, is replaced or left out. */
export function spoiled(lines) {
  const odd = fc.constantFrom(undefined, null, '', -1, 0.5, 1e308, [], {})
  return fc
    .tuple(lines, fc.nat(), fc.oneof(odd, fc.jsonValue({ maxDepth: 2 })))
    .map(([line, pick, value]) => {
      let values = 0
      JSON.parse(line, () => values++)
      let position = 0
      const spoil = (_, original) => (position++ === pick % values ? value : original)
      return JSON.stringify(JSON.parse(line), spoil) ?? ''
    })
}
