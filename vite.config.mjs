import tailwindcss from '@tailwindcss/vite'
import react from '@vitejs/plugin-react'
import { defineConfig } from 'vite'

/**
 * The diff library leaves a row alone while its line is the same object, but decodes a line from its worker anew at
 * each read. So each frame of scrolling would rewrite every row in sight. It has no option to keep them.
 * @returns {import('vite').Plugin}
 */
function keepDecodedDiffLines() {
  const forgetting = '{ retain: false }'
  return {
    name: 'keep-decoded-diff-lines',
    transform: {
      filter: { id: /@pierre\/diffs\/dist\/worker\/hastLinesTransport\.js$/ },
      handler(code) {
        if (!code.includes(forgetting))
          this.error('@pierre/diffs has changed. See if it still needs this plugin.')
        return code.replace(forgetting, '{ retain: true }')
      },
    },
  }
}

/** The app. The CLI, the daemon and the extension are bundled by scripts/bootstrap/build.mjs. */
export default defineConfig({
  root: 'src/app',
  base: '/app/',
  plugins: [react(), tailwindcss(), keepDecodedDiffLines()],
  worker: { format: 'es' },
  build: {
    outDir: '../../dist/app',
    emptyOutDir: true,
    // The content security policy allows no data: fonts or scripts.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 2_000,
    rolldownOptions: {
      // React Flow brings a directive for the React compiler, which means nothing in a bundle.
      onLog: (level, log, report) => log.code === 'MODULE_LEVEL_DIRECTIVE' || report(level, log),
    },
    license: { fileName: 'THIRD-PARTY-LICENSES.md' },
  },
})
