#!/usr/bin/env node
const { existsSync } = require('node:fs')
const { join } = require('node:path')
const { loadBundle } = require('./load.js')

if (existsSync(join(__dirname, '../dist/cli.cjs'))) {
  const [command, verb, ...args] = process.argv.slice(2)
  const isServed = command === 'shell' && verb === 'read' && loadBundle('shell-read.cjs').readQuickly(args)
  if (!isServed) loadBundle('cli.cjs')
} else {
  console.error("Error: Helm has not been built yet. Run `npm start` in Helm's folder.")
  process.exitCode = 1
}
