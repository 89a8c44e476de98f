#!/usr/bin/env node
// `helix` is `helm skills`.
if (!['-V', '--version'].includes(process.argv[2])) process.argv.splice(2, 0, 'skills')
require('./helm.js')
