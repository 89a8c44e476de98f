#!/usr/bin/env node
const bundle = new URL('../dist/cli.js', import.meta.url)

try {
  await import(bundle.href)
} catch (error) {
  if (error.code !== 'ERR_MODULE_NOT_FOUND' || !error.message.includes('cli.js')) throw error
  console.error("Error: Helm has not been built yet. Run `npm start` in Helm's folder.")
  process.exitCode = 1
}
