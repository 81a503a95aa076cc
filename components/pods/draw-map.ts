import { coverRun, type Layout, placeTile, type Tile } from '@/lib/core/features/pods/map-layout'
import type { MapColour } from '@/lib/core/features/pods/pod-map'

/** By shade: a word, and a colour of the theme with its opacity. */
export const SHADES: Record<'health' | 'usage', [word: string, colour: string, opacity: number][]> = {
  health: [
    ['Failing', 'bad', 1],
    ['In progress', 'warn', 1],
    ['Healthy', 'ok', 0.35],
    ['Done', 'edge', 0.6],
  ],
  usage: [
    ['90% or more', 'bad', 1],
    ['70%', 'warn', 1],
    ['30%', 'accent', 0.7],
    ['Less', 'accent', 0.25],
    ['Unknown', 'edge', 0.4],
  ],
}

export function shadesOf(colour: MapColour): (typeof SHADES)['health'] {
  return SHADES[colour === 'health' ? 'health' : 'usage']
}

export interface Scene {
  layout: Layout
  colour: MapColour
  /** A tile's side, in pixels. */
  size: number
  label(key: string): { text: string; unwell: boolean }
  cursor?: Tile
}

/** Draws what is on screen. The work grows with the groups in view, and not with their pods. */
export function drawMap(canvas: HTMLCanvasElement, { layout, colour, size, label, cursor }: Scene, top: number): void {
  const { clientWidth: width, clientHeight: height } = canvas
  canvas.width = width * devicePixelRatio
  canvas.height = height * devicePixelRatio
  const pen = canvas.getContext('2d')!
  pen.scale(devicePixelRatio, devicePixelRatio)
  pen.translate(0, -top)
  // The theme's colours may be `light-dark()`, which only an element resolves.
  const resolve = (name: string): string => (
    (canvas.style.color = `var(--color-${name})`),
    getComputedStyle(canvas).color
  )
  const fills = shadesOf(colour).map(([, name, opacity]) => ({ fill: resolve(name), opacity }))
  const [muted, bad, ink] = [resolve('muted'), resolve('bad'), resolve('ink')]
  const blocks = layout.blocks.filter(({ y, rows }) => (y + rows) * size > top && y * size - 20 < top + height)

  for (const block of blocks) {
    let from = 0
    for (const [shade, count] of block.group.counts.entries()) {
      pen.fillStyle = fills[shade]!.fill
      pen.globalAlpha = fills[shade]!.opacity
      for (const [x, y, w, h] of coverRun(block, from, count)) pen.fillRect(x * size, y * size, w * size, h * size)
      from += count
    }
  }
  const seam = size > 8 ? 2 : 1
  for (let x = size - seam; x < width; x += size) pen.clearRect(x, top, seam, height)
  for (let y = Math.ceil(top / size) * size - seam; y < top + height; y += size) pen.clearRect(0, y, width, seam)

  pen.globalAlpha = 1
  pen.font = `11px ${getComputedStyle(canvas).fontFamily}`
  for (const { group, x, y, columns } of blocks) {
    const { text, unwell } = label(group.key)
    const room = Math.floor((columns * size) / 6.2)
    pen.fillStyle = unwell ? bad : muted
    pen.fillText(
      text.length > room ? `${text.slice(0, room / 2 - 1)}…${text.slice(-room / 2)}` : text,
      x * size,
      y * size - 5,
    )
  }
  const block = cursor && layout.blocks[cursor.block]
  if (!block) return
  const [x, y] = placeTile(block, cursor.index)
  pen.strokeStyle = ink
  pen.lineWidth = 2
  pen.strokeRect(x * size, y * size, size - seam, size - seam)
}
