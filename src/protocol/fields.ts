// The parts of which requests, settings and outside replies are made.
import * as z from 'zod'
import { ABSOLUTE_PATH, SLUG } from './values.ts'

/** For what may become an argument or a path. */
export const textWithoutNull = z
  .string()
  .refine((text) => !text.includes('\0'), 'must not hold a null character')

export function printable(text: z.ZodString): z.ZodString {
  return text.regex(/^\P{Cc}*$/u, 'must not hold control characters')
}

export const pathText = textWithoutNull.min(1).max(4_096)
export const absolutePath = pathText.regex(ABSOLUTE_PATH, 'must be an absolute path')

/** A name, an id or a number by which something is looked up. */
export const reference = z.string().trim().min(1).max(200)

/** What a person calls something. */
export function nameOfLength(maxLength: number): z.ZodString {
  return printable(z.string().trim().min(1).max(maxLength))
}

export const slug = z
  .string()
  .regex(SLUG, 'must be a lowercase letter, then up to 63 of those, digits and dashes')

export const webAddress = z.url({ protocol: /^https?$/, error: 'must be an http or https address' })

/** In one form whoever sends it, so that times compare as text. */
export const timestamp = z.iso.datetime({ offset: true }).transform((text) => new Date(text).toISOString())
