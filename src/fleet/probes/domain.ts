/** Where a business's site is. People also write the domain with a scheme, a port or a path. */
export function siteOf(domain: string): URL {
  const address = `https://${domain.trim().replace(/^https?:\/\//i, '')}`
  const site = URL.canParse(address) ? new URL(address) : null
  // A name that began with `-`, `+` or `@` would be an option to dig.
  if (site && /^[a-z0-9_[][\w.:\]-]*$/.test(site.hostname) && !domain.includes('@')) return site
  throw new Error(`"${domain}" is not a domain name. Correct its primary_domain.`)
}
