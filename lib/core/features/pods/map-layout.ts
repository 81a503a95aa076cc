import type { MapGroup } from './pod-map'

// Where the map's tiles go. Every length is in tiles.

export interface Block {
  group: MapGroup
  size: number
  /** Of its first tile. Its label is above that. */
  x: number
  y: number
  columns: number
  rows: number
}

export interface Layout {
  blocks: Block[]
  height: number
}

export interface Spacing {
  width: number
  /** A block's least width, which its label needs. */
  least: number
  label: number
  gap: number
}

export interface Tile {
  block: number
  index: number
}

/** Blocks fill shelves from left to right. Their widths are whole steps, so that they line up, and seldom move. */
export function layOut(groups: MapGroup[], { width, least, label, gap }: Spacing): Layout {
  const steps = Math.max(1, Math.floor((width + gap) / (least + gap)))
  const step = Math.floor((width + gap) / steps)
  let [used, top, height] = [0, 0, 0]
  const blocks = groups.map((group) => {
    const size = group.counts.reduce((sum, count) => sum + count, 0)
    const wanted = Math.max(Math.round(Math.sqrt(2 * size) / step), Math.floor(steps / groups.length))
    const span = Math.min(steps, Math.max(1, wanted))
    if (used + span > steps) [used, top] = [0, height + gap]
    const columns = Math.max(1, span * step - gap)
    const block = { group, size, x: used * step, y: top + label, columns, rows: Math.ceil(size / columns) }
    used += span
    height = Math.max(height, block.y + block.rows)
    return block
  })
  return { blocks, height }
}

export function placeTile({ x, y, columns }: Block, index: number): [x: number, y: number] {
  return [x + (index % columns), y + Math.floor(index / columns)]
}

export function findTile({ blocks }: Layout, x: number, y: number): Tile | undefined {
  const block = blocks.findIndex((one) => x >= one.x && x < one.x + one.columns && y >= one.y && y < one.y + one.rows)
  const found = blocks[block]
  const index = found ? (Math.floor(y) - found.y) * found.columns + Math.floor(x) - found.x : 0
  return found && index < found.size ? { block, index } : undefined
}

/** A run of tiles is at most three rectangles, however long it is. */
export function coverRun(block: Block, from: number, count: number): [x: number, y: number, w: number, h: number][] {
  const { columns } = block
  const head = Math.min(count, (columns - (from % columns)) % columns)
  const [whole, tail] = [Math.floor((count - head) / columns), (count - head) % columns]
  const parts: ReturnType<typeof coverRun> = [
    [...placeTile(block, from), head, 1],
    [...placeTile(block, from + head), columns, whole],
    [...placeTile(block, from + count - tail), tail, 1],
  ]
  return parts.filter(([, , w, h]) => w * h > 0)
}

/** Where a key takes the cursor. Past a block's end is the next block. */
export function moveTile({ blocks }: Layout, { block, index }: Tile, key: string): Tile | undefined {
  const { columns, size } = blocks[block]!
  const steps: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }
  const by = steps[key]
  const enter = (other: number, atEnd = false): Tile =>
    blocks[other] ? { block: other, index: atEnd ? blocks[other].size - 1 : 0 } : { block, index }
  if (by !== undefined)
    return index + by >= 0 && index + by < size ? { block, index: index + by } : enter(block + Math.sign(by), by < 0)
  const jumps: Record<string, number> = { PageUp: block - 1, PageDown: block + 1, Home: 0, End: blocks.length - 1 }
  return key in jumps ? enter(jumps[key]!) : undefined
}
