import { Box, renderToString, Transform } from 'ink'
import picocolors from 'picocolors'
import type { ReactNode } from 'react'
import type { Pane, Prompt } from '../pane.ts'
import { bold, cyan, dim, fit, joined, type Line, type Size, spansOf, widthOf, wrap } from './line.ts'

export interface Scene {
  pane: Pane
  notice: Line | null
  hints: Line[]
}

const SMALLEST: Size = { width: 30, height: 9 }
/** What a box's border and padding take. */
const FRAME: Size = { width: 4, height: 2 }
/** In a narrower terminal, the detail goes under the list. */
const SIDE_BY_SIDE = 76

const colors = picocolors.createColors(true)

/** One string for each row of the terminal. */
export function drawScreen(scene: Scene, size: Size): string[] {
  const fits = size.width >= SMALLEST.width && size.height >= SMALLEST.height
  const tooSmall = wrap(`Helm needs ${SMALLEST.width}×${SMALLEST.height} or more.`, size.width)
  const screen = fits ? <Screen {...scene} {...size} /> : <Lines lines={tooSmall} {...size} />
  return renderToString(screen, { columns: size.width }).split('\n')
}

function Screen({ pane, notice, hints, width, height }: Scene & Size): ReactNode {
  const prompt = pane.prompt?.(width - FRAME.width)
  const spare = height - SMALLEST.height
  const footer = [
    ...(notice ? wrap(notice, width - 2).slice(0, 1 + Math.min(spare / 3, 5)) : []),
    ...flow(hints, width - 2, spare < 6 ? 1 : 3),
  ]
  const bodyHeight = height - 1 - footer.length - (prompt ? prompt.lines.length + FRAME.height : 0)
  return (
    <Box flexDirection="column" width={width} height={height}>
      <Lines lines={[header(pane, width)]} width={width} height={1} />
      <Body pane={pane} width={width} height={bodyHeight} />
      {prompt && <Panel {...prompt} width={width} height={prompt.lines.length + FRAME.height} />}
      <Lines lines={footer.map((line) => [' ', line])} width={width} height={footer.length} />
    </Box>
  )
}

function Body({ pane, width, height }: { pane: Pane } & Size): ReactNode {
  const isBeside = width >= SIDE_BY_SIDE
  const list = isBeside
    ? { width: Math.min(44, Math.round(width * 0.36)), height }
    : { width, height: Math.ceil(height * 0.4) }
  const rest = isBeside ? { width: width - list.width, height } : { width, height: height - list.height }
  const detail = list.height > FRAME.height + 1 ? pane.detail?.(inside(rest)) : null
  if (!detail) return <Panel lines={pane.body(inside({ width, height }))} width={width} height={height} />
  return (
    <Box flexDirection={isBeside ? 'row' : 'column'}>
      <Panel lines={pane.body(inside(list))} {...list} />
      <Panel lines={detail} {...rest} />
    </Box>
  )
}

function Panel({ lines, color, ...size }: Prompt & Size): ReactNode {
  return (
    <Box
      {...size}
      flexShrink={0}
      paddingX={1}
      borderStyle="round"
      borderColor={color}
      borderDimColor={!color}
    >
      <Lines lines={lines} {...inside(size)} />
    </Box>
  )
}

/** Ink keeps every text that it has measured for good, which a log would fill. So it measures only blanks. */
function Lines({ lines, width, height }: { lines: Line[] } & Size): ReactNode {
  const rows = lines.slice(0, height).map((line) => paint(fit(line, width)))
  return (
    <Box width={width} height={height} flexShrink={0}>
      {rows.length > 0 && (
        <Transform transform={(_, row) => rows[row] ?? ''}>{rows.map(() => ' ').join('\n')}</Transform>
      )}
    </Box>
  )
}

function inside({ width, height }: Size): Size {
  return { width: width - FRAME.width, height: Math.max(0, height - FRAME.height) }
}

function header(pane: Pane, width: number): Line {
  const title = [' ', joined([bold(cyan('Helm')), bold(pane.title), pane.subject], dim(' › ')), '  ']
  return [title, fit([pane.status?.() ?? '', ' '], width - widthOf(title), 'right')]
}

/** As many hints as fit. The last one, which leads to the others, always stays. */
function flow(hints: Line[], width: number, maxRows: number): Line[] {
  const rows: Line[] = []
  for (const hint of hints) {
    const longer = [rows.at(-1) ?? '', '  ', hint]
    if (rows.length > 0 && widthOf(longer) <= width) rows[rows.length - 1] = longer
    else rows.push(hint)
  }
  return rows.length > maxRows ? flow(hints.toSpliced(-2, 1), width, maxRows) : rows
}

function paint(line: Line): string {
  const isKept = (style: string): boolean => !process.env.NO_COLOR || style === 'bold' || style === 'inverse'
  return spansOf(line)
    .map(({ text, styles }) => styles.filter(isKept).reduce((painted, style) => colors[style](painted), text))
    .join('')
}
